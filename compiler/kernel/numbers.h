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
    Ref storage = kNoRef;     // or the Array of a Buffer
    Ref position = kNoRef;    // or, for an outer array, the position of its first element in the data
    bool mixed = false;       // some elements of that may be no numbers, so each read checks
};

TypeSet elementTypes(Context& cx, const Symbolic& array);

// The sample fails at an element that is no number.
Numbers numbersOf(Context& cx, const Symbolic& array);
Numbers outerNumbers(Context& cx, Ref word, bool mixed);

// The index is within bounds.
Ref numberAt(Context& cx, const Numbers& numbers, Ref index);

// The count, if it is a constant of at most kShortArray.
std::optional<size_t> shortCount(const Context& cx, Ref count);

void repeatWhile(Context& cx, const std::function<Ref()>& condition, const std::function<void()>& body);

// A short count is unrolled, so each index is a constant.
void forEachIndex(Context& cx, Ref count, const std::function<void(Ref)>& body, uint64_t stride = 1);

// Of `count` numbers, which the caller stores.
Object newBuffer(Context& cx, Ref count);
Object bufferOf(Context& cx, const Numbers& numbers);
void copyNumbers(Context& cx, const Numbers& numbers, Ref storage);

Symbolic makeArray(Context& cx, Ref count, const std::function<Ref(Ref)>& element);

// Makes a Tuple a Buffer. False, with no change, if its items cannot share one.
bool moveToMemory(Context& cx, Object& array);

// A Buffer holds what is no number as a whole number, since a device may change the payload of a NaN.
constexpr uint64_t kStoredWordBase = Value::tagOf(Type::Number);

// Between a value and the Real that stands for it in a Buffer. Storing adds the value's types to the
// Buffer's.
Ref toStored(Context& cx, Object& buffer, const Symbolic& value);
Symbolic fromStored(Context& cx, const Object& buffer, Ref stored);

Symbolic refuseMixedArray(Context& cx);

} // namespace ash::kernel
