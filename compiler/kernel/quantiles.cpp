// Quantiles and tails, as stdlib/numbers/distribution.cpp has them.
#include "compiler/kernel/library.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/sorting.h"
#include "compiler/kernel/tree_fold.h"

namespace ash::kernel {

namespace {

// Up to this many numbers are simply sorted.
constexpr int kMostSorted = 512;

constexpr int kNumbersPerProbe = 8;
constexpr int kMostProbes = 4096;
constexpr double kDeviations = 4; // so that hardly any sample's bounds miss

// Some neighbouring ranks of the sorted numbers.
struct Ranks {
    Cells cells;
    Term first;

    Term at(Term rank) const { return cells.load(rank - first); }
};

// After Floyd and Rivest: a few evenly spaced numbers give bounds that the wanted ranks are nearly certain to
// lie between, and only the numbers between those are sorted. If that misses, all are. The three passes share
// the code of one sort, and how much each sorts does not depend on the data.
class Selection {
public:
    Selection(const Numbers& numbers, Term lowRank, Term highRank)
        : cx(*lowRank.cx), numbers(numbers), count(cx, numbers.length), lowRank(lowRank), highRank(highRank),
          low(realTerm(cx, 0)), high(realTerm(cx, 0)), below(count.like(0)), kept(count.like(0)) {}

    Ranks run() {
        const Term isShort = count <= kMostSorted;
        if (isShort.known() == 1)
            return {sortedCells(count, [&](const Cells& cells) { takeAll(cells); }), count.like(0)};
        plan();
        const Var isOpen(truthTerm(cx, true));
        Cells sorted;
        loopOver(
            select(isShort, count.like(kAll), count.like(kProbes)), [&](Term) { return isOpen.get(); },
            [](Term pass) { return pass + 1; },
            [&](Term pass) {
                const Term isProbing = pass == kProbes;
                const Term isBounded = pass == kBetween;
                const Term size = select(isProbing, probes, select(isBounded, room, count));
                sorted = sortedCells(size, [&](const Cells& cells) {
                    when(isProbing, [&] { takeProbes(cells); });
                    when(isBounded, [&] { takeBetween(cells); });
                    when(pass == kAll, [&] { takeAll(cells); });
                });
                when(isProbing, [&] { takeBounds(sorted); });
                isOpen.set(select(isBounded, hasMissed(), isProbing));
            });
        return {sorted, below.get()};
    }

private:
    static constexpr int kProbes = 0, kBetween = 1, kAll = 2;

    // Where a rank is expected among the probes, moved so many deviations.
    Term probeNear(Term rank, double deviations) const {
        const Term share = toReal(rank) / toReal(count);
        const Term expected = share * toReal(probes);
        const Term deviation = (expected * (share.like(1) - share)).apply(Op::Sqrt) + 1;
        return toWhole(expected + deviation * deviations);
    }

    void plan() {
        probes = smaller(toWhole(toReal(count) / kNumbersPerProbe), count.like(kMostProbes));
        stride = toWhole(toReal(count) / toReal(larger(probes, count.like(1))));
        lowProbe = probeNear(lowRank, -kDeviations);
        highProbe = probeNear(highRank, kDeviations);
        const Term last = smaller(highProbe, probes);
        const Term span = toReal(last - larger(lowProbe, count.like(0))) + 2;
        const Term ample = span + span.apply(Op::Sqrt) * kDeviations;
        room = smaller(toWhole(ample * toReal(stride)), count);
    }

    void takeAll(const Cells& cells) const {
        below.set(0);
        forEachOrdered(cx, numbers, [&](Term i, Term number) { cells.store(i, number); });
    }

    void takeProbes(const Cells& cells) const {
        loopUp(count.like(0), probes, [&](Term i) { cells.store(i, numberAt(numbers, i * stride)); });
    }

    void takeBounds(const Cells& sorted) const {
        const Term infinity = realTerm(cx, std::numeric_limits<double>::infinity());
        low.set(either(lowProbe > 0, [&] { return sorted.load(lowProbe); }, [&] { return -infinity; }));
        high.set(
            either(highProbe < probes, [&] { return sorted.load(highProbe); }, [&] { return infinity; }));
    }

    void takeBetween(const Cells& cells) const {
        const Term least = low.get();
        const Term most = high.get();
        forEachOrdered(cx, numbers, [&](Term i, Term number) {
            const Term isBelow = number < least;
            below.add(select(isBelow, i.like(1), i.like(0)));
            const Term isWithin = number <= most;
            when(isWithin & !isBelow, [&] {
                const Term index = kept.get();
                cells.store(smaller(index, room - 1), number);
                kept.set(index + 1);
            });
        });
    }

    Term hasMissed() const {
        const Term first = below.get();
        const Term found = kept.get();
        Term missed = first > lowRank;
        missed = missed | (first + found <= highRank);
        return missed | (found > room);
    }

    Context& cx;
    const Numbers& numbers;
    Term count, lowRank, highRank;
    Var low, high;   // the bounds
    Var below, kept; // the numbers under those, and between them
    Term probes, stride, lowProbe, highProbe, room;
};

void requireShare(Term share) {
    require(share >= 0);
    require(share <= 1);
}

Term interpolate(Term low, Term high, Term share) {
    const Term width = high - low;
    const Term rest = share.like(1) - share;
    const Term fromLow = low + width * share;
    const Term between = select(share < 0.5, fromLow, high - width * rest);
    const Term lowPart = low * rest;
    const Term mixed = lowPart + high * share;
    const Term isLow = share == 0;
    const Term isEnd = isLow | (low == high);
    return select(isEnd, low, select(isFinite(width), between, mixed));
}

Term nearestWhole(Term position) {
    return (position + 0.5).apply(Op::Floor);
}

Term isWholeButForRounding(Term position, Term count) {
    const Term whole = nearestWhole(position);
    const Term tolerance = count * 0x1p-52;
    Term found = magnitude(position - whole) <= tolerance;
    found = found & (whole != position);
    return found & (whole > 0);
}

Term unlessSpoilt(Term withNeighbour, Term without) {
    const Term tolerance = magnitude(without) * 0x1p-32;
    const Term isNear = magnitude(withNeighbour - without) <= tolerance;
    return select(isNear & isFinite(without), withNeighbour, without);
}

Term quantileAt(const Ranks& sorted, Term last, Term share) {
    const Term position = toReal(last) * share;
    const Term rank = toWhole(position);
    const Term low = sorted.at(rank);
    const Term high = sorted.at(smaller(rank + 1, last));
    const Term below = toReal(rank);
    const Term value = interpolate(low, high, position - below);
    const Term checked = unlessSpoilt(value, select(nearestWhole(position) == below, low, high));
    return select(isWholeButForRounding(position, toReal(last)), checked, value) + 0;
}

// The samples' numbers, in order from the least of the shares to the greatest.
Ranks sortedFor(Context& cx, const Numbers& samples, const Numbers& each) {
    const Term last = Term(cx, samples.length) - 1;
    const Var least(realTerm(cx, 1));
    const Var most(realTerm(cx, 0));
    countTo({cx, each.length}, [&](Term i) {
        const Term share = numberAt(each, i);
        requireShare(share);
        least.set(smaller(share, least.get()));
        most.set(larger(share, most.get()));
    });
    const Term lowRank = toWhole(least.get() * toReal(last));
    const Term highRank = larger(lowRank, toWhole(most.get() * toReal(last)));
    return Selection(samples, lowRank, smaller(highRank + 1, last)).run();
}

Term shortfallOf(Context& cx, const Numbers& numbers, Term level) {
    const Term size(cx, numbers.length);
    require(size > 0);
    requireShare(level);
    if (!cx.reachable)
        return level;
    const Term samples = toReal(size);
    const Term weight = (level.like(1) - level) * samples;
    const Term rank = size - larger(toWhole(weight.apply(Op::Ceil)), size.like(1));
    const Ranks sorted = Selection(numbers, rank, size - 1).run();
    const Term boundary = sorted.at(rank);
    const Var beyond(size.like(0));
    loopUp(rank, size, [&](Term i) { beyond.add(select(sorted.at(i) > boundary, i.like(1), i.like(0))); });

    const Term length = beyond.get();
    const auto ofTail = [&] {
        const Term sum = treeSum(cx, {.length = length.ref,
                                      .storage = sorted.cells.array,
                                      .offset = (size - length - sorted.first).ref});
        const Term count = toReal(length);
        const Term shortfall = (sum + (weight - count) * boundary) / weight;
        handOverUnless(isFinite(shortfall), kExtremeSamples); // it may have overflowed only on the way
        const Term isRounded = isWholeButForRounding(weight, samples);
        const Term isExact = isRounded & (nearestWhole(weight) == count);
        return select(isExact, unlessSpoilt(shortfall, sum / count), shortfall);
    };
    return either(length > 0, ofTail, [&] { return boundary; }) + 0;
}

} // namespace

Symbolic quantileOfArray(Context& cx, SymbolicArguments arguments) {
    const Symbolic shares = narrow(cx, arguments[1], kNumbers | kArrays);
    if (shares.types == (kNumbers | kArrays))
        return cx.refuse("`quantile` at what may be a share or an array of them", "give it one type");
    const bool isOne = shares.types == kNumbers;
    const Numbers each = isOne ? Numbers{cx.whole(1), {shares.ref}} : flatArray(cx, shares);
    const Term count(cx, each.length);
    const Symbolic array = narrow(cx, arguments[0], kArrays);
    if (holdsRows(cx, array)) {
        const Grid columns = gridOf(cx, array, Order::ByColumn);
        const Grid results = newGrid(count, columns.rows);
        loopUp(count.like(0), columns.rows, [&](Term j) {
            const Ranks sorted = sortedFor(cx, columns.row(j), each);
            loopUp(j.like(0), count, [&](Term i) {
                results.set(i, j, quantileAt(sorted, columns.columns - 1, numberAt(each, i)));
            });
        });
        return isOne ? makeArray(cx, columns.rows.ref, [&](Ref j) { return results.cells.load({cx, j}).ref; })
                     : results.toRows();
    }
    const Numbers samples = flatArray(cx, array);
    const Term last = Term(cx, samples.length) - 1;
    require(last >= 0);
    if (!cx.reachable)
        return Symbolic::refused();
    const Ranks sorted = sortedFor(cx, samples, each);
    if (isOne)
        return Symbolic::number(quantileAt(sorted, last, {cx, shares.ref}).ref);
    return computeArray(count, [&](Term i) { return quantileAt(sorted, last, numberAt(each, i)); });
}

Symbolic shortfallOfArray(Context& cx, SymbolicArguments arguments) {
    const Term level(cx, strictNumber(cx, arguments[1]));
    const Symbolic array = narrow(cx, arguments[0], kArrays);
    if (!holdsRows(cx, array))
        return Symbolic::number(shortfallOf(cx, flatArray(cx, array), level).ref);
    const Grid columns = gridOf(cx, array, Order::ByColumn);
    return computeArray(columns.rows, [&](Term j) { return shortfallOf(cx, columns.row(j), level); });
}

} // namespace ash::kernel
