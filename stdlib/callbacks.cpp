// Builtins that call back into Ash. The callback may change the array, so it is read afresh each round.
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "stdlib/sort.h"
#include "vm/callback.h"
#include "vm/operators.h"

namespace ash {

namespace {

Value mapElements(Vm& vm, Arguments args) {
    if (!matches<kArray, kFunction>(args))
        return misuse(vm, args, "map(array, fn) expected");
    const Array* source = args[0].array();
    Array* results = newArray(vm.heap, source->count);
    const Root keepResults(vm, Value(results));
    const Callback<1> function(vm, args[1]);
    for (size_t i = 0; i < source->count; ++i) {
        const Value result = function(source->items[i]);
        if (result.isFailed())
            return result;
        push(vm.heap, results, result);
    }
    return Value(results);
}

Value filterElements(Vm& vm, Arguments args) {
    if (!matches<kArray, kFunction>(args))
        return misuse(vm, args, "filter(array, fn) expected");
    const Array* source = args[0].array();
    Array* kept = newArray(vm.heap, 0);
    const Root keepResults(vm, Value(kept));
    const Root keepElement(vm, Value::none());
    const Callback<1> function(vm, args[1]);
    for (size_t i = 0; i < source->count; ++i) {
        const Value element = source->items[i];
        keepElement.set(element);
        Value answer = function(element);
        if (!answer.isBoolean() && !answer.isFailed())
            answer = truthOf(vm, answer);
        if (answer.isFailed())
            return answer;
        if (answer.truth())
            push(vm.heap, kept, element);
    }
    return Value(kept);
}

Value reduceElements(Vm& vm, Arguments args) {
    if (!matches<kArray, kFunction, kAny>(args))
        return misuse(vm, args, "reduce(array, fn, initial) expected");
    const Array* source = args[0].array();
    const Callback<2> function(vm, args[1]);
    Value total = args[2];
    for (size_t i = 0; i < source->count && !total.isFailed(); ++i)
        total = function(total, source->items[i]);
    return total;
}

Value sortElements(Vm& vm, Arguments args) {
    if (matches<kArray>(args))
        return sortPlain(vm, args[0].array());
    if (matches<kArray, kFunction>(args))
        return sortWith(vm, args[0].array(), args[1]);
    return misuse(vm, args,
                  matches<kArray, kAny>(args) ? "sort(array, cmp) expected"
                                              : "sort(array) or sort(array, cmp) expected");
}

constexpr Builtin kBuiltins[] = {
    {"map(array, fn)", "A new array of `fn(x)` for each element.", mapElements},
    {"filter(array, fn)", "A new array of each element for which `fn(x)` is true as a condition.",
     filterElements},
    {"reduce(array, fn, initial)", "Folds from the left with `fn(total, x)`.", reduceElements},
    {"sort(array), or sort(array, cmp)",
     "Sorts numbers or strings in place, or any values where `cmp(x, y) > 0` puts x after y, and gives the "
     "array. "
     "It is stable, and changes nothing if it fails.",
     sortElements},
};

} // namespace

BuiltinGroup callbackBuiltins() {
    return {"Functions over arrays", kBuiltins};
}

} // namespace ash
