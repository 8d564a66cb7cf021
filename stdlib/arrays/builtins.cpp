// `where`, and what the .ash files of this folder are built on.
//
// Those define their builtins, with every error, and are what kernels run. An interpreted loop over a long
// array is slow, so each first asks a shortcut here, which gives the same result for the usual case or else
// none.
#include "stdlib/builtins.h"

#include "compiler/kernel/formulas.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"
#include "stdlib/arguments.h"
#include "stdlib/compute/operand.h"
#include "stdlib/numbers/radix.h"
#include "vm/call_hints.h"
#include "vm/formula/walk.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace ash {

namespace {

using kernel::Context;
using kernel::Symbolic;
using kernel::SymbolicArguments;

Value where(const BuiltinCall& call) {
    if (!call.checkArity())
        return Value::failed();
    if (!call.args[0].isArray())
        return call.failType("flags", call.args[0], "an array; for one condition, write `flag ? a : b`");
    return applyByElement(call.vm, Elementwise::Where, call.args);
}

Value asNumbers(const BuiltinCall& call) {
    if (!call.checkArity())
        return Value::failed();
    if (!call.args[0].isArray())
        return call.failType("xs", call.args[0], "an array");
    return walkElements(call.vm, "xs", call.args, [&](Arguments elements, const ElementPlace* place) {
        const Value x = elements[0];
        return x.isNumber()    ? x
               : x.isBoolean() ? Value(x.truth() ? 1.0 : 0.0)
                               : call.failType("xs" + indicesOf(place), x, "a number");
    });
}

Symbolic asNumbersInKernel(Context& cx, SymbolicArguments args) {
    return applyByElement(cx, Elementwise::Multiply,
                          std::array{narrow(cx, args[0], kArrays), Symbolic::number(cx.real(1))});
}

Guess asNumbersHints(CallHints& call) {
    return call.arrayOf(call.element().types == kArrays ? call.rowOf({kNumbers}) : Guess{kNumbers});
}

Value selectFlagged(Heap& heap, const Array& xs, const Array& flags) {
    uint64_t count = 0;
    uint64_t others = 0;
    for (const Value flag : flags.elements()) {
        count += flag.bits() & 1;
        others |= flag.bits() ^ Value::boolean(false).bits();
    }
    if (others > 1 || flags.count != xs.count)
        return Value::none();
    // Without a branch, which would be a coin toss.
    Array* chosen = newResultArray(heap, count);
    for (size_t i = 0, next = 0; next < count; ++i) {
        chosen->items[next] = xs.items[i];
        next += flags.items[i].bits() & 1;
    }
    return Value(chosen);
}

Value select(const BuiltinCall& call) {
    const Array& xs = *call.args[0].array();
    const Array& which = *call.args[1].array();
    if (which.count > 0 && which.items[0].isBoolean())
        return selectFlagged(call.vm.heap, xs, which);
    Array* chosen = newResultArray(call.vm.heap, which.count);
    for (size_t i = 0; i < which.count; ++i) {
        const auto position = static_cast<uint64_t>(pyre::toInteger(which.items[i].number()));
        if (position >= xs.count || static_cast<double>(position) != which.items[i].number())
            return Value::none();
        chosen->items[i] = xs.items[position];
    }
    return Value(chosen);
}

Value concat(const BuiltinCall& call) {
    Array* both = newArray(call.vm.heap, size_t{call.args[0].array()->count} + call.args[1].array()->count);
    for (const Value part : call.args)
        append(call.vm.heap, both, part.array()->elements());
    return Value(both);
}

Value reverse(const BuiltinCall& call) {
    Array* reversed = newResultArray(call.vm.heap, call.args[0].array()->count);
    std::ranges::reverse_copy(call.args[0].array()->elements(), reversed->items);
    return Value(reversed);
}

// Empty unless the argument is a flat array of such numbers.
std::span<const double> numbersIn(const BuiltinCall& call, Wanted wanted = Wanted::Numbers) {
    const Array& xs = *call.args[0].array();
    return {numbersOf(xs), firstUnsuited(xs, wanted) == xs.count ? xs.count : 0};
}

template <typename Operation>
Value accumulate(const BuiltinCall& call) {
    const std::span<const double> xs = numbersIn(call);
    Array* totals = newResultArray(call.vm.heap, xs.size());
    std::partial_sum(xs.begin(), xs.end(), numbersOf(*totals), Operation());
    return xs.empty() ? Value::none() : Value(totals);
}

Value diff(const BuiltinCall& call) {
    const std::span<const double> xs = numbersIn(call);
    if (xs.empty())
        return Value::none();
    Array* steps = newResultArray(call.vm.heap, xs.size() - 1);
    std::transform(xs.begin() + 1, xs.end(), xs.begin(), numbersOf(*steps), std::minus());
    return Value(steps);
}

template <typename Order>
Value firstBy(const BuiltinCall& call) {
    const std::span<const double> xs = numbersIn(call, Wanted::NumbersButNan);
    return xs.empty() ? Value::none() : Value::count(std::ranges::min_element(xs, Order()) - xs.begin());
}

Value argsort(const BuiltinCall& call) {
    const std::span<const double> xs = numbersIn(call, Wanted::NumbersButNan);
    if (xs.empty())
        return Value::none();
    Array* positions = newResultArray(call.vm.heap, xs.size());
    return orderPositions(xs, numbersOf(*positions)) ? Value(positions)
                                                     : call.vm.stop(Failure::Kind::Interrupted);
}

template <Value (*kFunction)(const BuiltinCall&)>
Value ofArrays(const BuiltinCall& call) {
    if (!call.checkArity())
        return Value::failed();
    return std::ranges::all_of(call.args, &Value::isArray) ? kFunction(call) : Value::none();
}

Symbolic noShortcut(Context& cx, SymbolicArguments /*args*/) {
    return constantValue(cx, Value::none());
}

// The hints leave the none out, since it never reaches the script.
template <Value (*kFunction)(const BuiltinCall&)>
constexpr Builtin shortcut(const char* signature, uint32_t arguments, Guess (*hints)(CallHints&)) {
    return {signature,
            "The result for the usual case, or else none.",
            ofArrays<kFunction>,
            arguments,
            kArrays | kNumbers | kNones,
            {.kernel = {noShortcut}, .hints = hints}};
}

Guess elementsHints(CallHints& call) {
    return call.arrayOf(call.element());
}

Guess concatHints(CallHints& call) {
    return call.arrayOf(call.either(call.element(), call.elementsOf(call[1])));
}

Guess positionHints(CallHints& /*call*/) {
    return {kNumbers};
}

constexpr Builtin kBuiltins[] = {
    {"where(flags, a, b)",
     "By element, `a` where the flag is `yes`, and otherwise `b`.",
     where,
     3,
     kArrays,
     {.elementwise = Elementwise::Where}},
    {"_as_numbers(xs)",
     "A copy of an array of any depth, with booleans as 1 and 0. Anything else but a number raises.",
     asNumbers,
     1,
     kArrays,
     {.kernel = {asNumbersInKernel}, .hints = asNumbersHints}},
    shortcut<select>("_select(xs, which)", 2, elementsHints),
    shortcut<concat>("_concat(a, b)", 2, concatHints),
    shortcut<reverse>("_reverse(xs)", 1, elementsHints),
    shortcut<diff>("_diff(xs)", 1, hints::numbers),
    shortcut<accumulate<std::plus<>>>("_cumsum(xs)", 1, hints::numbers),
    shortcut<accumulate<std::multiplies<>>>("_cumprod(xs)", 1, hints::numbers),
    shortcut<firstBy<std::less<>>>("_argmin(xs)", 1, positionHints),
    shortcut<firstBy<std::greater<>>>("_argmax(xs)", 1, positionHints),
    shortcut<argsort>("_argsort(xs)", 1, hints::numbers),
};

} // namespace

BuiltinGroup arrayBuiltins() {
    return {"Whole arrays", kBuiltins};
}

} // namespace ash
