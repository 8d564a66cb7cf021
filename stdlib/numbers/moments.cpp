// Sums, means and covariances, and what std.ash is built on.
#include "compiler/kernel/library.h"
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "stdlib/numbers/columns.h"
#include "stdlib/numbers/conditioning.h"
#include "stdlib/numbers/covariance_matrix.h"
#include "stdlib/numbers/tree_fold.h"
#include "vm/call_hints.h"
#include "vm/callback.h"
#include "vm/text.h"

#include <algorithm>

namespace ash {

namespace {

using Numbers = std::span<const double>;

// A node for two variables. With one variable twice, `spread` has the bits of pyre::Tally's.
struct JointTally {
    double count;
    double sumX;
    double sumY;
    double spread;
};

[[gnu::always_inline]] inline JointTally operator+(const JointTally& left, const JointTally& right) {
    const double gapX = right.sumX / right.count - left.sumX / left.count;
    const double gapY = right.sumY / right.count - left.sumY / left.count;
    const double weight = (left.count * right.count) / (left.count + right.count);
    return {left.count + right.count, left.sumX + right.sumX, left.sumY + right.sumY,
            (left.spread + right.spread) + (gapX * gapY) * weight};
}

// std.ash takes the same steps for one variable.
double covarianceOf(Numbers xs, Numbers ys) {
    if (xs.size() < 2)
        return 0;
    const auto divisor = static_cast<double>(xs.size() - 1);
    if (!isNearlyConstant(xs) && !isNearlyConstant(ys)) {
        const double spread =
            foldTree(xs.size(), [&](size_t i) { return JointTally{1, xs[i], ys[i], 0}; }).spread;
        if (isInSafeRange(spread))
            return spread / divisor;
    }
    const Conditioning x = Conditioning::of(xs);
    const Conditioning y = Conditioning::of(ys);
    pyre::TreeSum<JointTally> tree;
    for (size_t i = 0; i < xs.size(); ++i)
        tree.add({1, x(xs[i]), y(ys[i]), 0});
    return std::ldexp(tree.total().spread / divisor, x.exponent + y.exponent);
}

double meanOf(Numbers xs) {
    return sumOver(xs, static_cast<double>(xs.size()));
}

[[gnu::always_inline]] inline double fusedChain(Numbers xs, Numbers ys) {
    double chain = 0;
    for (size_t i = 0; i < xs.size(); ++i)
        chain = std::fma(xs[i], ys[i], chain);
    return chain;
}

#if defined(__x86_64__)
[[gnu::target("fma")]] double fusedChainWithFma(Numbers xs, Numbers ys) {
    return fusedChain(xs, ys);
}
#endif

double dotOf(Numbers xs, Numbers ys) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("fma"))
        return fusedChainWithFma(xs, ys);
#endif
    return fusedChain(xs, ys);
}

// Counts are exact in any order.
Value summariseFlags(const BuiltinCall& call, const Operand& xs, bool isMean) {
    std::vector<uint64_t> counts(xs.columns);
    for (size_t i = 0; i < (xs.flat ? 1 : xs.rows); ++i) {
        const Arguments flags = (xs.flat ? xs.array : xs.array->items[i].array())->elements();
        uint64_t others = 0;
        uint64_t all = 0;
        for (const Value flag : flags) {
            others |= flag.bits() ^ Value::boolean(false).bits();
            all += flag.bits() & 1;
        }
        if (others > 1) {
            const size_t bad = std::ranges::find_if_not(flags, &Value::isBoolean) - flags.begin();
            return call.failType((xs.flat ? xs.name : xs.rowName(i)) + "[" + std::to_string(bad) + "]",
                                 flags[bad], "a boolean like the first");
        }
        for (size_t j = 0; j < xs.columns; ++j)
            counts[j] += xs.flat ? all : flags[j].bits() & 1;
    }
    Array* results = newArray(call.vm.heap, xs.columns);
    for (const uint64_t count : counts)
        push(call.vm.heap, results,
             Value(static_cast<double>(count) / static_cast<double>(isMean ? xs.rows : 1)));
    return xs.flat ? results->items[0] : Value(results);
}

Value summarise(const BuiltinCall& call, bool isMean) {
    Operand xs{"xs"};
    if (!call.checkArity() || !readSamples(call, call.args[0], xs))
        return Value::failed();
    if ((xs.flat ? xs.array : xs.array->items[0].array())->items[0].isBoolean())
        return summariseFlags(call, xs, isMean);
    const auto summary = isMean ? meanOf : treeSum;
    if (xs.flat) {
        // Whatever is no number is a NaN and spreads, so a second pass is rarely needed.
        const double result = summary(xs.numbers());
        return (xs.rows > 1 && !std::isnan(result)) || holdsNumbers(call, xs) ? Value(result)
                                                                              : Value::failed();
    }
    if (!holdsNumbers(call, xs))
        return Value::failed();
    Array* results = newResultArray(call.vm.heap, xs.columns);
    forEachColumn(xs, [&](size_t j, Numbers column) {
        results->items[j] = Value(summary(column));
        return true;
    });
    return Value(results);
}

Value sum(const BuiltinCall& call) {
    return call.args.size() == 1 && isEmptyArray(call.args[0]) ? Value(0.0) : summarise(call, false);
}

Value mean(const BuiltinCall& call) {
    return summarise(call, true);
}

// Calls the function on a flat array, or on each column of rows. The columns lie in arrays that are used
// again, so the function must neither keep nor change its argument.
Value byColumn(const BuiltinCall& call) {
    Vm& vm = call.vm;
    Operand xs{"xs"};
    if (!call.checkArity() || !readSamples(call, call.args[0], xs) || (!xs.flat && !holdsNumbers(call, xs)))
        return Value::failed();
    if (!call.args[1].isFunction())
        return call.failType("f", call.args[1], "a function");
    if (xs.flat)
        return Callback<1>(vm, call.args[1])(call.args[0]);

    const Operand band = newResult(vm.heap, std::min(kColumnsAtOnce, xs.columns), xs.rows, false);
    Array* results = newArray(vm.heap, xs.columns);
    const Root keepBand(vm, Value(band.array));
    const Root keepResults(vm, Value(results));
    const Callback<1> summarise(vm, call.args[1]);
    for (size_t first = 0; first < xs.columns; first += kColumnsAtOnce) {
        const size_t count = std::min(kColumnsAtOnce, xs.columns - first);
        copyColumns(xs, first, count, [&](size_t j) { return band.row(j); });
        for (size_t j = 0; j < count; ++j) {
            const Value summary = summarise(band.array->items[j]);
            if (summary.isFailed())
                return summary;
            push(vm.heap, results, summary);
        }
    }
    return Value(results);
}

Guess byColumnHints(CallHints& call) {
    const Guess summary =
        call.callBack(call[1], {call.either(hints::sameArray(call), call.rowOf({kNumbers}))});
    return (call.element().types & kArrays) != 0 ? call.either(summary, call.arrayOf(summary)) : summary;
}

Value spread(const BuiltinCall& call) {
    Operand xs{"xs"};
    if (!call.checkArity() || !readVector(call, call.args[0], xs) || !hasSamples(call, xs))
        return Value::failed();
    const Numbers numbers = xs.numbers();
    const auto spreadOf = [&](const auto& adjust) {
        return foldTree(numbers.size(),
                        [&](size_t i) {
                            const double x = adjust(numbers[i]);
                            return JointTally{1, x, x, 0};
                        })
            .spread;
    };
    double result = 0;
    if (call.args.size() == 1) {
        result = spreadOf([](double x) { return x; });
    } else if (matches<kArray, kNumber, kNumber>(call.args)) {
        const double origin = call.args[1].number();
        const double unit = call.args[2].number();
        result = spreadOf([=](double x) { return (x - origin) / unit; });
    } else {
        return call.fail("origin and unit must both be numbers");
    }
    return (xs.rows > 1 && !std::isnan(result)) || holdsNumbers(call, xs) ? Value(result) : Value::failed();
}

bool readPair(const BuiltinCall& call, Operand& xs, Operand& ys) {
    if (!readVector(call, call.args[0], xs) || !readVector(call, call.args[1], ys))
        return false;
    if (xs.rows != ys.rows)
        call.fail("xs has " + counted(xs.rows, "element") + " but ys has " + std::to_string(ys.rows) +
                  "; they must be equally long");
    return xs.rows == ys.rows;
}

Value covarianceMatrix(const BuiltinCall& call, const Operand& table) {
    Vm& vm = call.vm;
    if (!hasRoomFor(call, vm.heap, table.columns, table.columns, false))
        return Value::failed();
    const Operand result = newResult(vm.heap, table.columns, table.columns, false);
    constexpr size_t kFewestForVectors = 4;
    if (table.columns >= kFewestForVectors && table.rows > 1) {
        if (!fillCovariances(table, result))
            return vm.stop(Failure::Kind::Interrupted);
        // Whatever is no number is a NaN, which reaches its column's variance.
        for (size_t j = 0; j < table.columns; ++j)
            if (std::isnan(result.row(j)[j]))
                return holdsNumbers(call, table) ? Value(result.array) : Value::failed();
        return Value(result.array);
    }
    if (!holdsNumbers(call, table))
        return Value::failed();
    const Columns columns(table, 0, table.columns);
    for (size_t i = 0; i < table.columns; ++i) {
        for (size_t j = 0; j <= i; ++j) {
            if (isInterrupted())
                return vm.stop(Failure::Kind::Interrupted);
            result.row(i)[j] = result.row(j)[i] = covarianceOf(columns[i], columns[j]);
        }
    }
    return Value(result.array);
}

Value covariance(const BuiltinCall& call) {
    Operand xs{"xs"};
    Operand ys{"ys"};
    if (!call.checkArity())
        return Value::failed();
    if (call.args.size() == 1) {
        if (!readSamples(call, call.args[0], xs))
            return Value::failed();
        if (!xs.flat)
            return covarianceMatrix(call, xs);
        return holdsNumbers(call, xs) ? Value(covarianceOf(xs.numbers(), xs.numbers())) : Value::failed();
    }
    if (!readPair(call, xs, ys) || !hasSamples(call, xs) || !holdsNumbers(call, xs) ||
        !holdsNumbers(call, ys))
        return Value::failed();
    return Value(covarianceOf(xs.numbers(), ys.numbers()));
}

Guess covarianceHints(CallHints& call) {
    return hints::numberOr(call, hints::matrix(call), call.element());
}

Value dot(const BuiltinCall& call) {
    Operand xs{"xs"};
    Operand ys{"ys"};
    if (!call.checkArity() || !readPair(call, xs, ys))
        return Value::failed();
    const double result = dotOf(xs.numbers(), ys.numbers());
    return !std::isnan(result) || (holdsNumbers(call, xs) && holdsNumbers(call, ys)) ? Value(result)
                                                                                     : Value::failed();
}

constexpr Builtin kBuiltins[] = {
    {"sum(xs)",
     "The sum of an array of numbers, or how many of its booleans are `yes`; 0 if it is empty. Given rows, "
     "an array with each column's.",
     sum,
     1,
     kNumbers | kArrays,
     {.kernel = {kernel::sumArray}, .hints = hints::perColumn}},
    {"mean(xs)",
     "The mean of the numbers, or the share of the booleans that are `yes`. Given rows, an array with each "
     "column's.",
     mean,
     1,
     kNumbers | kArrays,
     {.kernel = {kernel::meanOfArray}, .hints = hints::perColumn}},
    {"covariance(xs, ys), or covariance(xs)",
     "The covariance of two arrays, or the variance of one, dividing by n - 1. Given rows, the matrix of the "
     "covariances between the columns.",
     covariance,
     {1, 2},
     kNumbers | kArrays,
     {.kernel = {kernel::covarianceOfArrays}, .hints = covarianceHints}},
    {"dot(xs, ys)",
     "The sum of the products of two equally long arrays of numbers.",
     dot,
     2,
     kNumbers,
     {.kernel = {kernel::dotProduct}}},
    {"_by_column(xs, f)",
     "`f(xs)` for a flat array that is not empty. Given rows, an array of `f` of each column.",
     byColumn,
     2,
     kAnything,
     {.kernel = {kernel::applyByColumn}, .hints = byColumnHints}},
    {"_spread(xs), or _spread(xs, origin, unit)",
     "The sum of the squared distances from the mean, of each x or of each `(x - origin) / unit`.",
     spread,
     {1, 3},
     kNumbers,
     {.kernel = {kernel::spreadOfArray}}},
};

} // namespace

BuiltinGroup momentBuiltins() {
    return {"Sums and moments", kBuiltins};
}

} // namespace ash
