// The garbage collector of a sample's heap, written as IR for the pools that a loop fills.
#pragma once

#include "compiler/kernel/heap.h"

namespace ash::kernel {

// All that a state refers to.
std::vector<HeapRoot> rootsOf(const State& state);

// Ordered by number, so that every run makes the same kernel.
std::vector<Pool*> poolsReachedFrom(std::span<const HeapRoot> roots);

// Marks the objects of these pools that the roots lead to. Any pool that refers to one of them must be among
// them.
void markObjects(Context& cx, std::span<const HeapRoot> roots, std::span<Pool* const> pools);

// Visits each object of the pool, free ones included.
void forEachHeader(Context& cx, Pool& pool,
                   const std::function<void(const HeapObject&, Term isMarked)>& visit);

// Fills in the safe points, and all that was deferred. No pool may change after this.
void writeCollectors(Context& cx);

} // namespace ash::kernel
