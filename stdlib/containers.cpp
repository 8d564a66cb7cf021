#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "vm/operators.h"

#include <algorithm>

namespace ash {

namespace {

// A negative position becomes huge, so one comparison checks both ends.
size_t positionOf(Value number) {
    return static_cast<size_t>(pyre::toInteger(number.number()));
}

Value pushElement(Vm& vm, Arguments args) {
    if (!matches<kArray, kAny>(args))
        return misuse(vm, args, "push(array, value) expected");
    push(vm.heap, args[0].array(), args[1]);
    return args[0];
}

Value popElement(Vm& vm, Arguments args) {
    if (!matches<kArray>(args))
        return misuse(vm, args, "pop(array) expected");
    Array* array = args[0].array();
    return array->count > 0 ? array->items[--array->count] : vm.raise("pop() on an empty array");
}

Value insertElement(Vm& vm, Arguments args) {
    if (!matches<kArray, kNumber, kAny>(args))
        return misuse(vm, args, "insert(array, index, value) expected");
    if (!isWhole(vm, "insert: the index", args[1]))
        return Value::failed();
    Array* array = args[0].array();
    const size_t position = positionOf(args[1]);
    if (position > array->count)
        return raiseOutOfBounds(vm, args[0], args[1]);
    push(vm.heap, array, args[2]);
    std::copy_backward(array->items + position, array->items + array->count - 1, array->items + array->count);
    array->items[position] = args[2];
    return args[0];
}

Value deleteItem(Vm& vm, Arguments args) {
    if (matches<kMap, kString>(args)) {
        erase(vm.heap, args[0].map(), args[1].string());
        return args[0];
    }
    if (!matches<kArray, kNumber>(args))
        return misuse(vm, args, "delete(map, key) or delete(array, index) expected");
    if (!isWhole(vm, "delete: the index", args[1]))
        return Value::failed();
    Array* array = args[0].array();
    const size_t position = positionOf(args[1]);
    if (position >= array->count)
        return raiseOutOfBounds(vm, args[0], args[1]);
    std::copy(array->items + position + 1, array->items + array->count, array->items + position);
    --array->count;
    return args[0];
}

Value slice(Vm& vm, Arguments args) {
    if (!matches<kArray, kNumber, kNumber>(args))
        return misuse(vm, args, "slice(array, from, to) expected");
    if (!isWhole(vm, "slice: from", args[1]) || !isWhole(vm, "slice: to", args[2]))
        return Value::failed();
    const Array* array = args[0].array();
    const size_t from = positionOf(args[1]);
    const size_t to = positionOf(args[2]);
    if (from > to || to > array->count)
        return misuse(vm, args, "slice bounds out of range");
    return Value(newArray(vm.heap, array->elements().subspan(from, to - from)));
}

Value keys(Vm& vm, Arguments args) {
    return matches<kMap>(args) ? Value(keysOf(vm.heap, args[0].map()))
                               : misuse(vm, args, "keys() expects a map");
}

Value values(Vm& vm, Arguments args) {
    if (!matches<kMap>(args))
        return misuse(vm, args, "values() expects a map");
    Array* array = newArray(vm.heap, args[0].map()->count());
    args[0].map()->forEach([&](String*, Value value) { push(vm.heap, array, value); });
    return Value(array);
}

Value has(Vm& vm, Arguments args) {
    if (!matches<kMap, kString>(args))
        return misuse(vm, args, "has(map, key) expected");
    return Value::boolean(args[0].map()->find(args[1].string()) != nullptr);
}

constexpr Builtin kBuiltins[] = {
    {"push(array, value)", "Appends the value, and gives the array.", pushElement, Opcode::Push},
    {"pop(array)", "Removes the last element, and gives it.", popElement, Opcode::Pop},
    {"insert(array, index, value)", "Inserts before the index, which may be the length, and gives the array.",
     insertElement},
    {"delete(array, index), or delete(map, key)",
     "Removes the element or key, and gives the container. A missing key is ignored.", deleteItem},
    {"slice(array, from, to)", "A new array of the elements from `from` up to, but not including, `to`.",
     slice},
    {"keys(map)", "A new array of the keys, in the order they were added.", keys},
    {"values(map)", "A new array of the values, in the order of the keys.", values},
    {"has(map, key)", "Whether the key is there.", has, Opcode::Has},
};

} // namespace

BuiltinGroup containerBuiltins() {
    return {"Arrays and maps", kBuiltins};
}

} // namespace ash
