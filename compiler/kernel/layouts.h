// The first step where paths meet: an array or map must have the same form on all of them.
#pragma once

#include "compiler/kernel/context.h"

#include <functional>

namespace ash::kernel {

// Runs code at the end of the edge, in its state.
void onEdge(Context& cx, Edge& edge, const std::function<void()>& action);

// Whether the objects can stand for one another item by item, or are all Buffers.
bool areAlike(const Object& a, const Object& b);

// Moves Tuples into Buffers, and objects onto the heap, until those that meet are alike. What cannot be made
// so is left for align() to refuse. If `entersLoop`, the first edge is taken only once.
void matchLayouts(Context& cx, std::span<Edge> edges, bool entersLoop);

} // namespace ash::kernel
