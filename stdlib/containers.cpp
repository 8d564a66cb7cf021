#include "compiler/kernel/containers.h"
#include "compiler/kernel/library.h"
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "vm/call_hints.h"
#include "vm/operators.h"

namespace ash {

namespace {

using kernel::Context;
using kernel::Field;
using kernel::Symbolic;
using kernel::SymbolicArguments;

// A negative position becomes huge, so one comparison checks both ends.
size_t positionOf(Value number) {
    return static_cast<size_t>(pyre::toInteger(number.number()));
}

Value pushElement(const BuiltinCall& call) {
    if (!matches<kArray, kAny>(call.args))
        return call.misuse("push(array, value) expected");
    push(call.vm.heap, call.args[0].array(), call.args[1]);
    return call.args[0];
}

Value popElement(const BuiltinCall& call) {
    if (!matches<kArray>(call.args))
        return call.misuse("pop(array) expected");
    Array* array = call.args[0].array();
    return array->count > 0 ? array->items[--array->count] : call.vm.raise("pop() on an empty array");
}

Value insertElement(const BuiltinCall& call) {
    if (!matches<kArray, kNumber, kAny>(call.args))
        return call.misuse("insert(array, index, value) expected");
    if (!call.hasNoFraction("the index", call.args[1]))
        return Value::failed();
    Array* array = call.args[0].array();
    const size_t position = positionOf(call.args[1]);
    if (position > array->count)
        return raiseOutOfBounds(call.vm, call.args[0], call.args[1]);
    insertAt(call.vm.heap, array, position, call.args[2]);
    return call.args[0];
}

Value deleteItem(const BuiltinCall& call) {
    if (matches<kMap, kString>(call.args)) {
        erase(call.vm.heap, call.args[0].map(), call.args[1].string());
        return call.args[0];
    }
    if (!matches<kArray, kNumber>(call.args))
        return call.misuse("delete(map, key) or delete(array, index) expected");
    if (!call.hasNoFraction("the index", call.args[1]))
        return Value::failed();
    Array* array = call.args[0].array();
    const size_t position = positionOf(call.args[1]);
    if (position >= array->count)
        return raiseOutOfBounds(call.vm, call.args[0], call.args[1]);
    removeAt(array, position);
    return call.args[0];
}

Value slice(const BuiltinCall& call) {
    if (!matches<kArray, kNumber, kNumber>(call.args))
        return call.misuse("slice(array, from, to) expected");
    if (!call.hasNoFraction("from", call.args[1]) || !call.hasNoFraction("to", call.args[2]))
        return Value::failed();
    const Array* array = call.args[0].array();
    const size_t from = positionOf(call.args[1]);
    const size_t to = positionOf(call.args[2]);
    if (from > to || to > array->count)
        return call.misuse("slice bounds out of range");
    return Value(newArray(call.vm.heap, array->elements().subspan(from, to - from)));
}

Value keys(const BuiltinCall& call) {
    return matches<kMap>(call.args) ? Value(keysOf(call.vm.heap, call.args[0].map()))
                                    : call.misuse("keys() expects a map");
}

Value firstKey(const BuiltinCall& call) {
    if (!matches<kMap>(call.args))
        return call.vm.callBuiltin(*call.vm.findBuiltin("keys"), call.args);
    KeyTable* table = call.args[0].map()->table;
    Array* array = newArray(call.vm.heap, 1);
    if (table->count > 0)
        push(call.vm.heap, array, Value(table->keys()[table->first]));
    return Value(array);
}

Value values(const BuiltinCall& call) {
    if (!matches<kMap>(call.args))
        return call.misuse("values() expects a map");
    Array* array = newArray(call.vm.heap, call.args[0].map()->count());
    call.args[0].map()->forEach([&](String*, Value value) { push(call.vm.heap, array, value); });
    return Value(array);
}

Value has(const BuiltinCall& call) {
    if (!matches<kMap, kString>(call.args))
        return call.misuse("has(map, key) expected");
    return Value::boolean(call.args[0].map()->find(call.args[1].string()) != nullptr);
}

Symbolic pushInKernel(Context& cx, SymbolicArguments args) {
    return kernel::pushElement(cx, args[0], args[1]);
}

Symbolic popInKernel(Context& cx, SymbolicArguments args) {
    return kernel::popElement(cx, args[0]);
}

Symbolic insertInKernel(Context& cx, SymbolicArguments args) {
    return kernel::insertElement(cx, args[0], args[1], args[2]);
}

Symbolic deleteInKernel(Context& cx, SymbolicArguments args) {
    if (args[0].mayBe(kArrays) && args[0].mayBe(kMaps) && args[1].mayBe(kStrings) && args[1].mayBe(kNumbers))
        return cx.refuse("`delete` from what may be an array or a map", "give it one type");
    return args[0].mayBe(kMaps) && args[1].mayBe(kStrings) ? kernel::deleteKey(cx, args[0], args[1])
                                                           : kernel::deleteElement(cx, args[0], args[1]);
}

template <Field::Kind kKeysOrValues>
Symbolic listInKernel(Context& cx, SymbolicArguments args) {
    return kernel::listOf(cx, args[0], kKeysOrValues);
}

Symbolic hasInKernel(Context& cx, SymbolicArguments args) {
    return kernel::hasKey(cx, args[0], args[1]);
}

template <size_t kValuePosition>
Guess addHints(CallHints& call) {
    call.store(call[0], call[kValuePosition]);
    return hints::sameArray(call);
}

Guess popHints(CallHints& call) {
    return call.element();
}

Guess deleteHints(CallHints& call) {
    call.removeKey(call[0]);
    return call[0];
}

Guess valuesHints(CallHints& call) {
    return call.arrayOf(call.valuesOf(call[0]));
}

constexpr Builtin kBuiltins[] = {
    {"push(array, value)",
     "Appends the value, and gives the array.",
     pushElement,
     2,
     kArrays,
     {.kernel = {pushInKernel, 1}, .hints = addHints<1>, .opcode = Opcode::Push}},
    {"pop(array)",
     "Removes the last element, and gives it.",
     popElement,
     1,
     kAnything,
     {.kernel = {popInKernel}, .hints = popHints, .opcode = Opcode::Pop}},
    {"insert(array, index, value)",
     "Inserts before the index, which may be the length, and gives the array.",
     insertElement,
     3,
     kArrays,
     {.kernel = {insertInKernel, 2}, .hints = addHints<2>}},
    {"delete(array, index), or delete(map, key)",
     "Removes the element or key, and gives the container. A missing key is ignored.",
     deleteItem,
     2,
     kArrays | kMaps,
     {.kernel = {deleteInKernel}, .hints = deleteHints}},
    {"slice(array, from, to)",
     "A new array of the elements from `from` up to, but not including, `to`.",
     slice,
     3,
     kArrays,
     {.kernel = {kernel::sliceArray}, .hints = hints::sameArray}},
    {"keys(map)",
     "A new array of the keys, in the order they were added.",
     keys,
     1,
     kArrays,
     {.kernel = {listInKernel<Field::Kind::Keys>}, .hints = hints::strings}},
    {"_first_key(map)",
     "As much of `keys(map)` as `keys(map)[0]` needs. The compiler calls it there.",
     firstKey,
     1,
     kArrays,
     {.kernel = {listInKernel<Field::Kind::Keys>}, .hints = hints::strings}},
    {"values(map)",
     "A new array of the values, in the order of the keys.",
     values,
     1,
     kArrays,
     {.kernel = {listInKernel<Field::Kind::Values>}, .hints = valuesHints}},
    {"has(map, key)",
     "Whether the key is there.",
     has,
     2,
     kBooleans,
     {.kernel = {hasInKernel}, .opcode = Opcode::Has}},
};

} // namespace

BuiltinGroup containerBuiltins() {
    return {"Arrays and maps", kBuiltins};
}

} // namespace ash
