// Sums, means and covariances, and what std.ash is built on.
#include "compiler/kernel/library.h"
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "stdlib/compute/operand.h"
#include "stdlib/numbers/conditioning.h"
#include "stdlib/numbers/covariance_matrix.h"
#include "stdlib/numbers/tree_fold.h"
#include "vm/call_hints.h"
#include "vm/callback.h"
#include "vm/text.h"

#include <algorithm>
#include <memory>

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

// Columns that are copied at once: a cache line of each row.
constexpr size_t kBand = 8;

// Writes each of some neighbouring columns to `destination(j)`. A few rows at a time, since destinations that
// lie a multiple of the page size apart would evict each other from the cache.
template <typename Destination>
void copyColumns(const Operand& table, size_t first, size_t count, const Destination& destination) {
    constexpr size_t kRowsAtOnce = 32;
    std::array<const double*, kRowsAtOnce> rows{};
    for (size_t top = 0; top < table.rows; top += kRowsAtOnce) {
        const size_t height = std::min(kRowsAtOnce, table.rows - top);
        for (size_t i = 0; i < height; ++i)
            rows[i] = table.row(top + i) + first;
        for (size_t j = 0; j < count; ++j) {
            double* const column = destination(j) + top;
            for (size_t i = 0; i < height; ++i)
                column[i] = rows[i][j];
        }
    }
}

// Copies of some neighbouring columns, each in one run.
class Columns {
public:
    Columns(const Operand& table, size_t first, size_t count)
        : length(table.rows), numbers(std::make_unique_for_overwrite<double[]>(count * length)) {
        copyColumns(table, first, count, [&](size_t j) { return numbers.get() + j * length; });
    }

    Numbers operator[](size_t column) const { return {numbers.get() + column * length, length}; }

private:
    size_t length;
    std::unique_ptr<double[]> numbers;
};

// A flat array or rows, with at least one sample.
bool readSamples(const BuiltinCall& call, Value value, Operand& samples) {
    return isEmptyArray(value) ? hasSamples(call, samples) : readShape(call, value, samples);
}

Value summarise(const BuiltinCall& call, double (*summary)(Numbers)) {
    Operand xs{"xs"};
    if (!call.checkArity() || !readSamples(call, call.args[0], xs))
        return Value::failed();
    if (xs.flat) {
        // Whatever is no number is a NaN and spreads, so a second pass is rarely needed.
        const double result = summary(xs.numbers());
        return (xs.rows > 1 && !std::isnan(result)) || holdsNumbers(call, xs) ? Value(result)
                                                                              : Value::failed();
    }
    if (!holdsNumbers(call, xs))
        return Value::failed();
    Array* results = newArray(call.vm.heap, xs.columns);
    for (size_t first = 0; first < xs.columns; first += kBand) {
        const size_t count = std::min(kBand, xs.columns - first);
        const Columns columns(xs, first, count);
        for (size_t j = 0; j < count; ++j)
            push(call.vm.heap, results, Value(summary(columns[j])));
    }
    return Value(results);
}

Value sum(const BuiltinCall& call) {
    return call.args.size() == 1 && isEmptyArray(call.args[0]) ? Value(0.0) : summarise(call, treeSum);
}

Value mean(const BuiltinCall& call) {
    return summarise(call, meanOf);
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

    const Operand band = newResult(vm.heap, std::min(kBand, xs.columns), xs.rows, false);
    Array* results = newArray(vm.heap, xs.columns);
    const Root keepBand(vm, Value(band.array));
    const Root keepResults(vm, Value(results));
    const Callback<1> summarise(vm, call.args[1]);
    for (size_t first = 0; first < xs.columns; first += kBand) {
        const size_t count = std::min(kBand, xs.columns - first);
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
    if (table.columns >= kFewestForVectors && table.rows > 1)
        return fillCovariances(table, result) ? Value(result.array) : vm.stop(Failure::Kind::Interrupted);
    const Columns columns(table, 0, table.columns);
    for (size_t i = 0; i < table.columns; ++i) {
        for (size_t j = 0; j <= i; ++j) {
            if (interruptRequested.load(std::memory_order_relaxed))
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
        if (!readSamples(call, call.args[0], xs) || !holdsNumbers(call, xs))
            return Value::failed();
        return xs.flat ? Value(covarianceOf(xs.numbers(), xs.numbers())) : covarianceMatrix(call, xs);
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
     "The sum of an array of numbers; 0 if it is empty. Given rows, an array with each column's.",
     sum,
     1,
     kNumbers | kArrays,
     {.kernel = {kernel::sumArray}, .hints = hints::perColumn}},
    {"mean(xs)",
     "The mean of the numbers. Given rows, an array with each column's.",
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
