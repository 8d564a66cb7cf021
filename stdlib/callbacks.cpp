// Builtins that call back into Ash. The callback may change the array, so it is read afresh each round.
#include "compiler/kernel/library.h"
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "stdlib/sort.h"
#include "vm/call_hints.h"
#include "vm/callback.h"
#include "vm/operators.h"

namespace ash {

namespace {

Value mapElements(const BuiltinCall& call) {
    if (!matches<kArray, kFunction>(call.args))
        return call.misuse("map(array, fn) expected");
    const Array* source = call.args[0].array();
    Array* results = newArray(call.vm.heap, source->count);
    const Root keepResults(call.vm, Value(results));
    const Callback<1> function(call.vm, call.args[1]);
    for (size_t i = 0; i < source->count; ++i) {
        const Value result = function(source->items[i]);
        if (result.isFailed())
            return result;
        push(call.vm.heap, results, result);
    }
    return Value(results);
}

Guess mapHints(CallHints& call) {
    return call.arrayOf(call.callBack(call[1], {call.element()}));
}

Value filterElements(const BuiltinCall& call) {
    if (!matches<kArray, kFunction>(call.args))
        return call.misuse("filter(array, fn) expected");
    const Array* source = call.args[0].array();
    Array* kept = newArray(call.vm.heap, 0);
    const Root keepResults(call.vm, Value(kept));
    const Root keepElement(call.vm, Value::none());
    const Callback<1> function(call.vm, call.args[1]);
    for (size_t i = 0; i < source->count; ++i) {
        const Value element = source->items[i];
        keepElement.set(element);
        Value answer = function(element);
        if (!answer.isBoolean() && !answer.isFailed())
            answer = truthOf(call.vm, answer);
        if (answer.isFailed())
            return answer;
        if (answer.truth())
            push(call.vm.heap, kept, element);
    }
    return Value(kept);
}

Guess filterHints(CallHints& call) {
    call.callBack(call[1], {call.element()});
    return hints::sameArray(call);
}

Value reduceElements(const BuiltinCall& call) {
    if (!matches<kArray, kFunction, kAny>(call.args))
        return call.misuse("reduce(array, fn, initial) expected");
    const Array* source = call.args[0].array();
    const Callback<2> function(call.vm, call.args[1]);
    Value total = call.args[2];
    for (size_t i = 0; i < source->count && !total.isFailed(); ++i)
        total = function(total, source->items[i]);
    return total;
}

// An array that is never made remembers the total from one pass of the analysis to the next.
Guess reduceHints(CallHints& call) {
    const Guess total = call.elementsOf(call.arrayOf(call[2]));
    return call.elementsOf(call.arrayOf(call.callBack(call[1], {total, call.element()})));
}

Value sortElements(const BuiltinCall& call) {
    if (matches<kArray>(call.args))
        return sortPlain(call.vm, call.args[0].array());
    if (matches<kArray, kFunction>(call.args))
        return sortWith(call.vm, call.args[0].array(), call.args[1]);
    return call.misuse(matches<kArray, kAny>(call.args) ? "sort(array, cmp) expected"
                                                        : "sort(array) or sort(array, cmp) expected");
}

Guess sortHints(CallHints& call) {
    call.callBack(call[1], {call.element(), call.element()});
    return hints::sameArray(call);
}

constexpr Builtin kBuiltins[] = {
    {"map(array, fn)",
     "A new array of `fn(x)` for each element.",
     mapElements,
     2,
     kArrays,
     {.kernel = {kernel::mapArray}, .hints = mapHints}},
    {"filter(array, fn)",
     "A new array of each element for which `fn(x)` is true as a condition.",
     filterElements,
     2,
     kArrays,
     {.kernel = {kernel::filterArray}, .hints = filterHints}},
    {"reduce(array, fn, initial)",
     "Folds from the left with `fn(total, x)`.",
     reduceElements,
     3,
     kAnything,
     {.kernel = {kernel::reduceArray}, .hints = reduceHints}},
    {"sort(array), or sort(array, cmp)",
     "Sorts numbers or strings in place, or any values where `cmp(x, y) > 0` puts x after y, and gives the "
     "array. "
     "It is stable, and changes nothing if it fails.",
     sortElements,
     {1, 2},
     kArrays,
     {.kernel = {kernel::sortArray}, .hints = sortHints}},
};

} // namespace

BuiltinGroup callbackBuiltins() {
    return {"Functions over arrays", kBuiltins};
}

} // namespace ash
