// Sums, means and covariances, as stdlib/numbers/moments.cpp and conditioning.h have them.
#include "compiler/kernel/containers.h"
#include "compiler/kernel/formulas.h"
#include "compiler/kernel/library.h"
#include "compiler/kernel/matrices.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/tree_fold.h"

namespace ash::kernel {

namespace {

// From this many columns on, stdlib conditions each column by itself, and not each pair.
constexpr int kFewestForVectors = 4;

// Samples that need scaling by a larger power of two are left to the host.
constexpr int kMostExponent = 500;
constexpr int kExponentBias = 1023;
constexpr int kFractionBits = 52;

using Sampler = std::function<Term(Term index)>;

// Or rows of them. Where that differs from sample to sample, the host runs those that have booleans.
bool holdsBooleans(Context& cx, const Symbolic& array) {
    if (array.isRefused())
        return false;
    TypeSet types = elementTypes(cx, array);
    if (types == kArrays && cx.draft.bitsOf(lengthOf(cx, array)) != 0)
        when(Term(cx, lengthOf(cx, array)) > 0, [&] {
            const Symbolic row = elementOf(cx, array, cx.whole(0));
            types = row.isRefused() ? 0 : elementTypes(cx, row);
        });
    if ((types & kBooleans) != 0 && types != kBooleans)
        cx.leaveToHost("a sum of what may be booleans or numbers", "give them one type");
    return types == kBooleans;
}

Symbolic summarise(Context& cx, const Symbolic& given, const std::function<Term(const Numbers&)>& summary) {
    Symbolic array = narrow(cx, given, kArrays);
    if (holdsBooleans(cx, array))
        array = applyByElement(cx, Elementwise::Add, std::array{array, Symbolic::number(cx.real(0))});
    if (!holdsRows(cx, array))
        return Symbolic::number(summary(flatArray(cx, array)).ref);
    const Grid columns = gridOf(cx, array, Order::ByColumn);
    return computeArray(columns.rows, [&](Term j) { return summary(columns.row(j)); });
}

// The sum of the products of the distances from the means. A node is a count, a sum for each variable, and
// that.
Term jointSpread(Term count, const std::vector<Sampler>& variables, bool isRare = false) {
    Context& cx = *count.cx;
    const auto leaf = [&](Ref index) {
        TreeNode node{cx.real(1)};
        for (const Sampler& variable : variables)
            node.push_back(variable({cx, index}).ref);
        node.push_back(cx.real(0));
        return node;
    };
    const auto combine = [&](const TreeNode& left, const TreeNode& right) {
        const Term leftCount(cx, left[0]);
        const Term rightCount(cx, right[0]);
        TreeNode node(left.size());
        for (size_t i = 0; i < node.size(); ++i)
            node[i] = cx.emit(Op::Add, left[i], right[i]);
        std::vector<Term> gaps;
        for (size_t i = 1; i <= variables.size(); ++i) {
            const Term leftMean = Term(cx, left[i]) / leftCount;
            gaps.push_back(Term(cx, right[i]) / rightCount - leftMean);
        }
        const Term weight = leftCount * rightCount / Term(cx, node[0]);
        node.back() = (Term(cx, node.back()) + gaps.front() * gaps.back() * weight).ref;
        return node;
    };
    return {cx, foldTree(cx, count.ref, {variables.size() + 2, leaf, combine, {}, isRare}).back()};
}

Term isNearlyConstant(Context& cx, const Numbers& samples) {
    const Term first = numberAt(samples, wholeTerm(cx, 0));
    const Term tolerance = magnitude(first) * 0x1p-36;
    const Var isNear(truthTerm(cx, true));
    loopOver(
        wholeTerm(cx, 0), [&](Term i) { return (i < Term(cx, samples.length)) & isNear.get(); },
        [](Term i) { return i + 1; },
        [&](Term i) { isNear.set(magnitude(numberAt(samples, i) - first) <= tolerance); });
    return isNear.get();
}

Term powerOfTwo(Term exponent) {
    return (exponent + kExponentBias).apply(Op::ShiftLeft, exponent.like(kFractionBits)).apply(Op::FromBits);
}

// A variable whose samples may have to be shifted and scaled.
struct Conditioned {
    Conditioned(const Numbers& samples, Term needsIt)
        : samples(samples), isNeeded(needsIt), origin(realTerm(*needsIt.cx, 0)),
          exponent(wholeTerm(*needsIt.cx, 0)) {}

    Sampler prepare() const {
        when(isNeeded.get(), [&] { measure(); });
        const Term shift = origin.get();
        const Term scale = powerOfTwo(exponent.get() * -1);
        return [this, shift, scale](Term i) { return (numberAt(samples, i) - shift) * scale; };
    }

    void measure() const {
        Context& cx = *origin.variable.cx;
        const Term zero = realTerm(cx, 0);
        const Term isLevel = isNearlyConstant(cx, samples);
        const Term shift = select(isLevel, numberAt(samples, wholeTerm(cx, 0)), zero);
        const Var largest(zero);
        const Var areFinite(truthTerm(cx, true));
        countTo({cx, samples.length}, [&](Term i) {
            const Term sample = numberAt(samples, i);
            areFinite.set(isFinite(sample) & areFinite.get());
            largest.set(larger(magnitude(sample - shift), largest.get()));
        });
        when(areFinite.get(), [&] {
            const Term bits = largest.get().apply(Op::BitsOf);
            const Term power = select(bits == 0, bits, (bits >> kFractionBits) - kExponentBias);
            handOverUnless(power * power <= kMostExponent * kMostExponent, kExtremeSamples);
            origin.set(shift);
            exponent.set(power);
        });
    }

    Numbers samples;
    Var isNeeded;
    Var origin;
    Var exponent;
};

// If `mayRetry`, both variables are conditioned where the spread leaves the safe range without that; if also
// `testsResult`, where the covariance does.
Term covarianceOf(const Conditioned& x, const Conditioned& y, Term mayRetry, Term testsResult) {
    Context& cx = *mayRetry.cx;
    const Term count(cx, x.samples.length);
    const Var result(realTerm(cx, 0));
    const Var isOpen(count >= 2);
    loopWhile(
        cx, [&] { return isOpen.get(); },
        [&] {
            const Term spread = jointSpread(count, {x.prepare(), y.prepare()});
            const Term quotient = spread / toReal(count - 1);
            const Term exponent = x.exponent.get();
            result.set(quotient * powerOfTwo(exponent + y.exponent.get()));
            const Term tested = select(testsResult, quotient, spread);
            Term again = !(magnitude(tested) >= 0x1p-900);
            again = (again | !isFinite(tested)) & mayRetry;
            isOpen.set(again & !x.isNeeded.get());
            for (const Conditioned* variable : {&x, &y})
                variable->isNeeded.set(again | variable->isNeeded.get());
        });
    return result.get();
}

Term isEitherNearlyConstant(Context& cx, const Numbers& xs, const Numbers& ys) {
    const Term first = isNearlyConstant(cx, xs);
    return first | isNearlyConstant(cx, ys);
}

Symbolic covarianceMatrix(Context& cx, const Grid& columns) {
    const Grid result = newGrid(columns.rows, columns.rows);
    const Cells wasConditioned = newScratch(columns.rows);
    const Term isWide = columns.rows >= kFewestForVectors;
    loopUp(columns.rows.like(0), columns.rows, [&](Term i) {
        // From the diagonal, which tells whether the column needs conditioning.
        loopUp(i.like(0), i + 1, [&](Term distance) {
            const Term j = i - distance;
            const Numbers xs = columns.row(i);
            const Numbers ys = columns.row(j);
            const Term isSettled = (distance > 0) & isWide;
            const Term isLevel = isEitherNearlyConstant(cx, xs, ys);
            const Conditioned x(xs, select(isSettled, wasConditioned.load(i) != 0, isLevel));
            const Conditioned y(ys, select(isSettled, wasConditioned.load(j) != 0, isLevel));
            const Term covariance = covarianceOf(x, y, !isSettled, isWide);
            wasConditioned.store(i, select(x.isNeeded.get(), covariance.like(1), covariance.like(0)));
            result.set(i, j, covariance);
            result.set(j, i, covariance);
        });
    });
    return result.toRows();
}

} // namespace

Symbolic sumArray(Context& cx, SymbolicArguments arguments) {
    const Symbolic array = narrow(cx, arguments[0], kArrays);
    if (holdsRows(cx, array) && cx.draft.bitsOf(lengthOf(cx, array)).value_or(0) == 0)
        cx.leaveToHost("`sum` of no rows, which is a number", "test for that with `given`");
    return summarise(cx, array, [&](const Numbers& numbers) { return treeSum(cx, numbers); });
}

Symbolic meanOfArray(Context& cx, SymbolicArguments arguments) {
    return summarise(cx, arguments[0], [&](const Numbers& numbers) {
        const Term count(cx, numbers.length);
        require(count > 0);
        const Term total = treeSum(cx, numbers);
        // The host knows whether a sum that is not finite has only overflowed.
        handOverUnless(isFinite(total), kExtremeSamples);
        return total / toReal(count);
    });
}

Symbolic spreadOfArray(Context& cx, SymbolicArguments arguments) {
    const Numbers xs = flatArray(cx, arguments[0]);
    const Term count(cx, xs.length);
    require(count > 0);
    if (!cx.reachable || arguments.size() == 2)
        return cx.fail();
    if (arguments.size() == 1)
        return Symbolic::number(jointSpread(count, {[&](Term i) { return numberAt(xs, i); }}).ref);
    const Term origin(cx, strictNumber(cx, arguments[1]));
    const Term unit(cx, strictNumber(cx, arguments[2]));
    return Symbolic::number(
        jointSpread(count, {[&](Term i) { return (numberAt(xs, i) - origin) / unit; }}, true).ref);
}

Symbolic covarianceOfArrays(Context& cx, SymbolicArguments arguments) {
    const Symbolic first = narrow(cx, arguments[0], kArrays);
    if (arguments.size() == 1 && holdsRows(cx, first))
        return covarianceMatrix(cx, gridOf(cx, first, Order::ByColumn));
    Numbers xs = flatArray(cx, first);
    Numbers ys = flatArray(cx, arguments.back());
    xs.length = ys.length = sharedLength(cx, xs.length, ys.length);
    require(Term(cx, xs.length) > 0);
    if (!cx.reachable)
        return Symbolic::refused();
    const Term isLevel = isEitherNearlyConstant(cx, xs, ys);
    const Conditioned x(xs, isLevel);
    const Conditioned y(ys, isLevel);
    return Symbolic::number(covarianceOf(x, y, truthTerm(cx, true), truthTerm(cx, false)).ref);
}

} // namespace ash::kernel
