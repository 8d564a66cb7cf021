// Sums, means, deviations and covariances.
#include "stdlib/builtins.h"
#include "stdlib/compute/operand.h"
#include "stdlib/numbers/conditioning.h"
#include "stdlib/numbers/covariance_matrix.h"
#include "stdlib/numbers/tree_fold.h"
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

// A covariance as a number and a power of two, since it may be out of range when its root is not.
struct Scaled {
    double value = 0;
    int exponent = 0;
};

Scaled scaledCovariance(Numbers xs, Numbers ys) {
    if (xs.size() < 2)
        return {};
    const auto divisor = static_cast<double>(xs.size() - 1);
    if (!isNearlyConstant(xs) && !isNearlyConstant(ys)) {
        const double spread =
            foldTree(xs.size(), [&](size_t i) { return JointTally{1, xs[i], ys[i], 0}; }).spread;
        if (isInSafeRange(spread))
            return {spread / divisor};
    }
    const Conditioning x = Conditioning::of(xs);
    const Conditioning y = Conditioning::of(ys);
    pyre::TreeSum<JointTally> tree;
    for (size_t i = 0; i < xs.size(); ++i)
        tree.add({1, x(xs[i]), y(ys[i]), 0});
    return {tree.total().spread / divisor, x.exponent + y.exponent};
}

double covarianceOf(Numbers xs, Numbers ys) {
    const Scaled covariance = scaledCovariance(xs, ys);
    return std::ldexp(covariance.value, covariance.exponent);
}

double meanOf(Numbers xs) {
    return sumOver(xs, static_cast<double>(xs.size()));
}

double deviationOf(Numbers xs) {
    const Scaled variance = scaledCovariance(xs, xs);
    return std::ldexp(std::sqrt(variance.value), variance.exponent / 2);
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

// Copies of some neighbouring columns, each in one run.
class Columns {
public:
    Columns(const Operand& table, size_t first, size_t count)
        : length(table.rows), numbers(std::make_unique_for_overwrite<double[]>(count * length)) {
        for (size_t i = 0; i < length; ++i)
            for (size_t j = 0; j < count; ++j)
                numbers[j * length + i] = table.row(i)[first + j];
    }

    Numbers operator[](size_t column) const { return {numbers.get() + column * length, length}; }

private:
    size_t length;
    std::unique_ptr<double[]> numbers;
};

// A flat array or rows, with at least one sample.
bool readSamples(const ComputeCall& call, Value value, Operand& samples) {
    return isEmptyArray(value) ? hasSamples(call, samples) : readShape(call, value, samples);
}

Value summarise(Vm& vm, const char* name, Arguments args, double (*summary)(Numbers)) {
    const ComputeCall call(vm, name);
    Operand xs{"xs"};
    if (!call.takes(args, 1, 1) || !readSamples(call, args[0], xs))
        return Value::failed();
    if (xs.flat) {
        // Whatever is no number is a NaN and spreads, so a second pass is rarely needed.
        const double result = summary(xs.numbers());
        return (xs.rows > 1 && !std::isnan(result)) || holdsNumbers(call, xs) ? Value(result)
                                                                              : Value::failed();
    }
    if (!holdsNumbers(call, xs))
        return Value::failed();
    constexpr size_t kBand = 8; // a cache line of each row
    Array* results = newArray(vm.heap, xs.columns);
    for (size_t first = 0; first < xs.columns; first += kBand) {
        const size_t count = std::min(kBand, xs.columns - first);
        const Columns columns(xs, first, count);
        for (size_t j = 0; j < count; ++j)
            push(vm.heap, results, Value(summary(columns[j])));
    }
    return Value(results);
}

Value sum(Vm& vm, Arguments args) {
    return args.size() == 1 && isEmptyArray(args[0]) ? Value(0.0) : summarise(vm, "sum", args, treeSum);
}

Value mean(Vm& vm, Arguments args) {
    return summarise(vm, "mean", args, meanOf);
}

Value deviation(Vm& vm, Arguments args) {
    return summarise(vm, "std", args, deviationOf);
}

bool readPair(const ComputeCall& call, Arguments args, Operand& xs, Operand& ys) {
    if (!readVector(call, args[0], xs) || !readVector(call, args[1], ys))
        return false;
    if (xs.rows != ys.rows)
        call.fail("xs has " + counted(xs.rows, "element") + " but ys has " + std::to_string(ys.rows) +
                  "; they must be equally long");
    return xs.rows == ys.rows;
}

Value covarianceMatrix(Vm& vm, const ComputeCall& call, const Operand& table) {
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

Value covariance(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "covariance");
    Operand xs{"xs"};
    Operand ys{"ys"};
    if (!call.takes(args, 1, 2))
        return Value::failed();
    if (args.size() == 1) {
        if (!readSamples(call, args[0], xs) || !holdsNumbers(call, xs))
            return Value::failed();
        return xs.flat ? Value(covarianceOf(xs.numbers(), xs.numbers())) : covarianceMatrix(vm, call, xs);
    }
    if (!readPair(call, args, xs, ys) || !hasSamples(call, xs) || !holdsNumbers(call, xs) ||
        !holdsNumbers(call, ys))
        return Value::failed();
    return Value(covarianceOf(xs.numbers(), ys.numbers()));
}

Value dot(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "dot");
    Operand xs{"xs"};
    Operand ys{"ys"};
    if (!call.takes(args, 2, 2) || !readPair(call, args, xs, ys))
        return Value::failed();
    const double result = dotOf(xs.numbers(), ys.numbers());
    return !std::isnan(result) || (holdsNumbers(call, xs) && holdsNumbers(call, ys)) ? Value(result)
                                                                                     : Value::failed();
}

constexpr Builtin kBuiltins[] = {
    {"sum(xs)", "The sum of an array of numbers; 0 if it is empty. Given rows, an array with each column's.",
     sum},
    {"mean(xs)", "The mean of the numbers. Given rows, an array with each column's.", mean},
    {"std(xs)", "The standard deviation, dividing by n - 1. Given rows, an array with each column's.",
     deviation},
    {"covariance(xs, ys), or covariance(xs)",
     "The covariance of two arrays, or the variance of one, dividing by n - 1. Given rows, the matrix of the "
     "covariances between the columns.",
     covariance},
    {"dot(xs, ys)", "The sum of the products of two equally long arrays of numbers.", dot},
};

} // namespace

BuiltinGroup momentBuiltins() {
    return {"Sums and moments", kBuiltins};
}

} // namespace ash
