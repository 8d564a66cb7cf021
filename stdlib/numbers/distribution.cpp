// Where the values of a sample lie: its quantiles, its tail and its histogram.
#include "compiler/kernel/library.h"
#include "runtime/math/exact.h"
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "stdlib/numbers/bins.h"
#include "stdlib/numbers/columns.h"
#include "stdlib/numbers/conditioning.h"
#include "stdlib/numbers/making.h"
#include "stdlib/numbers/order_statistics.h"
#include "stdlib/numbers/radix.h"
#include "stdlib/numbers/tree_fold.h"
#include "vm/call_hints.h"
#include "vm/text.h"

#include <algorithm>
#include <optional>

namespace ash {

namespace {

using Numbers = std::span<const double>;

bool readOrdered(const BuiltinCall& call, Value value, Operand& xs) {
    return readSamples(call, value, xs) && holdsNumbers(call, xs, Wanted::NumbersButNan);
}

bool isShare(Value value) {
    return value.number() >= 0 && value.number() <= 1;
}

Value refuseShare(const BuiltinCall& call, const std::string& name, Value value) {
    return call.fail(name + " is " +
                     (value.isNumber() ? exactly(value.number()) : typeWithArticle(value.type())) +
                     ", not a number from 0 to 1");
}

void findQuantiles(Numbers xs, Arguments shares, double* quantiles) {
    std::vector<size_t> ranks;
    for (const Value share : shares) {
        const QuantileRanks own(share.number(), xs.size());
        ranks.insert(ranks.end(), {own.lower, own.upper});
    }
    std::ranges::sort(ranks);
    std::vector<double> found(ranks.size());
    selectNumbers(xs, ranks, found.data());
    const auto at = [&](size_t rank) { return found[std::ranges::lower_bound(ranks, rank) - ranks.begin()]; };
    for (const Value share : shares) {
        const QuantileRanks own(share.number(), xs.size());
        *quantiles++ = own.between(at(own.lower), at(own.upper));
    }
}

// A row for each share, so that two of them are the edges of a band.
Value quantilesByColumn(const BuiltinCall& call, const Operand& xs, Arguments shares, bool several) {
    if (!hasRoomFor(call, call.vm.heap, shares.size(), xs.columns, false))
        return Value::failed();
    const Operand results = newResult(call.vm.heap, shares.size(), xs.columns, false);
    std::vector<double> found(shares.size());
    const bool finished = forEachColumn(xs, [&](size_t j, Numbers column) {
        findQuantiles(column, shares, found.data());
        for (size_t i = 0; i < found.size(); ++i)
            results.row(i)[j] = found[i];
        return !isInterrupted();
    });
    if (!finished)
        return call.vm.stop(Failure::Kind::Interrupted);
    return several ? Value(results.array) : results.array->items[0];
}

Value quantile(const BuiltinCall& call) {
    Operand xs{"xs"};
    if (!call.checkArity() || !readOrdered(call, call.args[0], xs))
        return Value::failed();
    const bool several = call.args[1].isArray();
    const Arguments shares = several ? Arguments(call.args[1].array()->elements()) : call.args.subspan(1);
    if (const auto bad = std::ranges::find_if_not(shares, isShare); bad != shares.end())
        return refuseShare(call, several ? "q[" + std::to_string(bad - shares.begin()) + "]" : "q", *bad);
    if (!xs.flat)
        return quantilesByColumn(call, xs, shares, several);
    Array* quantiles = newResultArray(call.vm.heap, shares.size());
    findQuantiles(xs.numbers(), shares, numbersOf(*quantiles));
    return several ? Value(quantiles) : quantiles->items[0];
}

Guess quantileHints(CallHints& call) {
    if (call.element().types != kArrays)
        return hints::numberOr(call, hints::numbers(call), call[1]);
    return call.arrayOf(hints::numberOr(call, call.rowOf({kNumbers}), call[1]));
}

// Nothing after Ctrl-C.
std::optional<double> shortfallOf(Numbers xs, double level) {
    const auto [weight, rank] = ShortfallRank(level, xs.size());
    double boundary = 0;
    selectNumbers(xs, {&rank, 1}, &boundary);

    std::vector<double> beyond;
    beyond.reserve(xs.size() - rank);
    std::ranges::copy_if(xs, std::back_inserter(beyond), [&](double x) { return x > boundary; });
    if (beyond.empty())
        return boundary + 0.0;
    // Sorted, so that the order of the data changes no bit.
    std::vector<double> sorted(beyond.size());
    if (!sortNumbers(beyond, sorted))
        return std::nullopt;
    const auto count = static_cast<double>(sorted.size());
    double shortfall = (treeSum(sorted) + (weight - count) * boundary) / weight;
    if (!std::isfinite(shortfall)) // perhaps only on the way
        shortfall = sumOver(sorted, weight) + (weight - count) / weight * boundary;
    if (wholeButForRounding(weight, xs.size()) == count)
        shortfall = unlessSpoilt(shortfall, sumOver(sorted, count));
    return shortfall + 0.0;
}

Value expectedShortfall(const BuiltinCall& call) {
    Operand xs{"xs"};
    if (!call.checkArity() || !readOrdered(call, call.args[0], xs))
        return Value::failed();
    if (!isShare(call.args[1]))
        return refuseShare(call, "level", call.args[1]);
    Array* results = newResultArray(call.vm.heap, xs.columns);
    const bool finished = forEachColumn(xs, [&](size_t j, Numbers column) {
        const std::optional<double> shortfall = shortfallOf(column, call.args[1].number());
        results->items[j] = Value(shortfall.value_or(0));
        return shortfall.has_value();
    });
    if (!finished)
        return call.vm.stop(Failure::Kind::Interrupted);
    return xs.flat ? results->items[0] : Value(results);
}

Guess shortfallHints(CallHints& call) {
    return call.element().types == kArrays ? hints::numbers(call) : Guess{kNumbers};
}

// The two functions that make edges give null if they have raised.
Array* copyEdges(const BuiltinCall& call, Value given) {
    Operand edges{"edges"};
    if (!readVector(call, given, edges) || !holdsNumbers(call, edges, Wanted::NumbersButNan))
        return nullptr;
    const Numbers numbers = edges.numbers();
    const size_t fall = std::ranges::is_sorted_until(numbers) - numbers.begin();
    if (numbers.size() < 2)
        call.fail("edges has " + counted(numbers.size(), "number") + "; it needs at least two");
    else if (fall < numbers.size())
        call.fail(edges.rowName(fall) + " is below " + edges.rowName(fall - 1) + "; edges must ascend");
    else
        return newArray(call.vm.heap, given.array()->elements());
    return nullptr;
}

Array* evenEdges(const BuiltinCall& call, const Operand& xs) {
    uint64_t bins = 0;
    if (!call.whole("bins", call.args[1], 1, bins) || !hasRoomFor(call, call.vm.heap, 2 * bins + 1, 1, true))
        return nullptr;
    std::ranges::minmax_result<double> ends{0, 1};
    if (call.args.size() == 4) {
        if (!isNumber(call, "low", call.args[2], Wanted::FiniteNumbers) ||
            !isNumber(call, "high", call.args[3], Wanted::FiniteNumbers))
            return nullptr;
        ends = {call.args[2].number(), call.args[3].number()};
    } else if (xs.rows > 0) {
        if (!holdsNumbers(call, xs, Wanted::FiniteNumbers))
            return nullptr;
        ends = {xs.numbers()[0], xs.numbers()[0]};
        for (const double x : xs.numbers())
            ends = {std::min(ends.min, x), std::max(ends.max, x)};
    }
    if (ends.min > ends.max) {
        call.fail("low is " + exactly(ends.min) + " but high is " + exactly(ends.max) +
                  "; low must not be above high");
        return nullptr;
    }
    const double margin = ends.min == ends.max ? 0.5 : 0;
    Array* edges = newResultArray(call.vm.heap, bins + 1);
    spaceEvenly(ends.min - margin, ends.max + margin, {numbersOf(*edges), bins + 1});
    return edges;
}

Value histogram(const BuiltinCall& call) {
    Operand xs{"xs"};
    if (!call.checkArity() || !readVector(call, call.args[0], xs) ||
        !holdsNumbers(call, xs, Wanted::NumbersButNan))
        return Value::failed();
    if (call.args.size() == 3)
        return call.fail("expected 2 or 4 arguments, got 3");
    const bool areGiven = call.args.size() == 2 && call.args[1].isArray();
    Array* edges = areGiven ? copyEdges(call, call.args[1]) : evenEdges(call, xs);
    if (!edges)
        return Value::failed();
    Array* counts = newResultArray(call.vm.heap, edges->count - 1);
    countInBins(xs.numbers(), {numbersOf(*edges), edges->count}, areGiven ? Edges::Given : Edges::Computed,
                numbersOf(*counts));
    return record(call.vm, {{"counts", Value(counts)}, {"edges", Value(edges)}});
}

constexpr Builtin kBuiltins[] = {
    {"quantile(xs, q)",
     "The value below which the share `q` of the numbers lies, interpolated linearly. For an array of "
     "shares, an array. Given rows, each result is an array with each column's.",
     quantile,
     2,
     kNumbers | kArrays,
     {.kernel = {kernel::quantileOfArray}, .hints = quantileHints}},
    {"expected_shortfall(xs, level)",
     "The mean of the largest `(1 - level) * n` numbers, the last of them weighted by its fraction. Given "
     "rows, an array with each column's.",
     expectedShortfall,
     2,
     kNumbers | kArrays,
     {.kernel = {kernel::shortfallOfArray}, .hints = shortfallHints}},
    {"histogram(xs, bins), or histogram(xs, bins, low, high), or histogram(xs, edges)",
     "A map of `counts` and `edges`, for so many equal bins or for the bins between the given edges.",
     histogram,
     {2, 4},
     kMaps},
};

} // namespace

BuiltinGroup distributionBuiltins() {
    return {"Quantiles and histograms", kBuiltins};
}

} // namespace ash
