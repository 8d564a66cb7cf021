// Quantiles and tails, as stdlib/numbers/distribution.cpp has them.
#include "compiler/kernel/library.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/sorting.h"
#include "compiler/kernel/tree_fold.h"

namespace ash::kernel {

namespace {

Numbers sortedSamples(Context& cx, const Symbolic& value) {
    const Numbers samples = flatArray(cx, value);
    require(Term(cx, samples.length) > 0);
    return sortedCopy(cx, samples);
}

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

Term quantileAt(const Numbers& sorted, Term share) {
    requireShare(share);
    const Term last = Term(*share.cx, sorted.length) - 1;
    const Term position = toReal(last) * share;
    const Term rank = toWhole(position);
    const Term low = numberAt(sorted, rank);
    const Term high = numberAt(sorted, smaller(rank + 1, last));
    const Term below = toReal(rank);
    const Term value = interpolate(low, high, position - below);
    const Term checked = unlessSpoilt(value, select(nearestWhole(position) == below, low, high));
    return select(isWholeButForRounding(position, toReal(last)), checked, value) + 0;
}

} // namespace

Symbolic quantileOfArray(Context& cx, SymbolicArguments arguments) {
    const Symbolic shares = narrow(cx, arguments[1], kNumbers | kArrays);
    if (shares.types == (kNumbers | kArrays))
        return cx.refuse("`quantile` at what may be a share or an array of them", "give it one type");
    const Numbers sorted = sortedSamples(cx, arguments[0]);
    if (!cx.reachable)
        return Symbolic::refused();
    if (shares.types == kNumbers)
        return Symbolic::number(quantileAt(sorted, {cx, shares.ref}).ref);
    const Numbers each = flatArray(cx, shares);
    return computeArray({cx, each.length}, [&](Term i) { return quantileAt(sorted, numberAt(each, i)); });
}

Symbolic shortfallOfArray(Context& cx, SymbolicArguments arguments) {
    const Numbers sorted = sortedSamples(cx, arguments[0]);
    const Term level(cx, strictNumber(cx, arguments[1]));
    requireShare(level);
    if (!cx.reachable)
        return Symbolic::refused();
    const Term size(cx, sorted.length);
    const Term samples = toReal(size);
    const Term weight = (level.like(1) - level) * samples;
    const Term rank = size - larger(toWhole(weight.apply(Op::Ceil)), size.like(1));
    const Term boundary = numberAt(sorted, rank);
    const Var beyond(size.like(0));
    loopUp(rank, size,
           [&](Term i) { beyond.add(select(numberAt(sorted, i) > boundary, i.like(1), i.like(0))); });

    const Term length = beyond.get();
    const auto ofTail = [&] {
        const Term sum =
            treeSum(cx, {.length = length.ref, .storage = sorted.storage, .offset = (size - length).ref});
        const Term count = toReal(length);
        const Term shortfall = (sum + (weight - count) * boundary) / weight;
        handOverUnless(isFinite(shortfall), kExtremeSamples); // it may have overflowed only on the way
        const Term isRounded = isWholeButForRounding(weight, samples);
        const Term isExact = isRounded & (nearestWhole(weight) == count);
        return select(isExact, unlessSpoilt(shortfall, sum / count), shortfall);
    };
    return Symbolic::number((either(length > 0, ofTail, [&] { return boundary; }) + 0).ref);
}

} // namespace ash::kernel
