// Plain loops over arrays of numbers, wherever those lie. Their bodies may emit code but not change the
// state.
#pragma once

#include "compiler/kernel/context.h"

#include <functional>

namespace ash::kernel {

// An array as it is at this moment.
struct Numbers {
    Ref length = kNoRef;
    std::vector<Ref> items{}; // of a short Tuple
    Ref storage = kNoRef;     // or an Array
    Ref position = kNoRef;    // or the first element in the data
    bool mixed = false;       // where some may be no numbers
};

TypeSet elementTypes(Context& cx, const Known& array);

// The sample fails at an element that is no number.
Numbers numbersOf(Context& cx, const Known& array);
Numbers outerNumbers(Context& cx, Ref word, bool mixed);

// The index is within bounds.
Ref numberAt(Context& cx, const Numbers& numbers, Ref index);

// A count that is a small constant.
std::optional<size_t> shortCount(const Context& cx, Ref count);

void repeatWhile(Context& cx, const std::function<Ref()>& condition, const std::function<void()>& body);

// A short count is unrolled, so each index is a constant.
void forEachIndex(Context& cx, Ref count, const std::function<void(Ref)>& body, uint64_t stride = 1);

// Of `count` numbers, which the caller stores.
Object newBuffer(Context& cx, Ref count);
Object bufferOf(Context& cx, const Numbers& numbers);
void copyNumbers(Context& cx, const Numbers& numbers, Ref storage);

Known makeArray(Context& cx, Ref count, const std::function<Ref(Ref)>& element);

// Makes a Tuple a Buffer. False, with no change, if its items cannot share one.
bool moveToMemory(Context& cx, Object& array);

// A Buffer holds what is no number as a whole number, since a device may change the payload of a NaN.
constexpr uint64_t kStoredWordBase = Value::tagOf(Type::Number);

// The Real that stands for a value in the Buffer, which is widened to hold it. And back.
Ref toStored(Context& cx, Object& buffer, const Known& value);
Known fromStored(Context& cx, const Object& buffer, Ref stored);

Known refuseMixedArray(Context& cx);

} // namespace ash::kernel
