// Plain loops over arrays of numbers, wherever those lie. Their bodies may emit code but not change the
// state.
#pragma once

#include "compiler/kernel/context.h"

#include <functional>

namespace ash::kernel {

// Where an array's numbers lie. It is valid until the array is changed.
struct Numbers {
    Ref length = kNoRef;
    std::vector<Ref> items{}; // of a short Tuple
    Ref storage = kNoRef;     // or an Array of the IR
    Ref offset = kNoRef;      // into that, if they do not stand first
    Ref position = kNoRef;    // or, for an outer array, the position of its first element in the data
    Ref isOnHeap = kNoRef;    // if it has both a storage and a position, whether the first counts
    bool mixed = false;       // some elements may be no numbers, so each read checks
};

TypeSet elementTypes(Context& cx, const Symbolic& array);

// The sample fails at an element that is no number.
Numbers numbersOf(Context& cx, const Symbolic& array);

// The index is within bounds.
Ref numberAt(Context& cx, const Numbers& numbers, Ref index);

// The count, if it is a constant of at most kShortArray.
std::optional<size_t> shortCount(const Context& cx, Ref count);

void repeatWhile(Context& cx, const std::function<Ref()>& condition, const std::function<void()>& body);

// A short count is unrolled, so each index is a constant.
void forEachIndex(Context& cx, Ref count, const std::function<void(Ref)>& body, uint64_t stride = 1);

// Of `count` numbers, which the caller stores.
Object newBuffer(Context& cx, Ref count);
void copyNumbers(Context& cx, const Numbers& numbers, Ref storage);

Symbolic makeArray(Context& cx, Ref count, const std::function<Ref(Ref)>& element);

// Likewise of any values but local ones.
Symbolic makeArrayOf(Context& cx, Ref count, const std::function<Symbolic(Ref)>& element);

} // namespace ash::kernel
