// The distribution functions and their quantiles. A parameter that its rule refuses gives NaN, as soon as any
// other would give a number: a kernel may compute one before it has checked it.
#pragma once

#include "runtime/math/generic/inversion.h"

namespace pyre::math {

template <typename Real>
class Parameters {
public:
    // The parameter, or a harmless one in its place.
    Real take(Real given, const ParameterRule& rule) {
        const FlagOf<Real> allowed = rule.allows(given);
        valid = valid && allowed;
        return select(allowed, given, Real(1.0));
    }

    Real result(Real point, Real value) const { return select(valid && !isNan(point), value, Real(kNan)); }

private:
    FlagOf<Real> valid = true;
};

template <typename Real>
Real withinUnit(Real x, FlagOf<Real> isZero, FlagOf<Real> isOne) {
    return select(isZero, Real(0.0), select(isOne, Real(1.0), x));
}

template <typename Real>
Target<Real> targetOf(Real p) {
    const Real smaller = min(p, 1.0 - p);
    return {select(smaller > 0.0, smaller, Real(0.5)), p > 0.5};
}

template <typename Real>
Tail<Real> betaTailAt(Real x, Real a, Real b) {
    return betaTail(a, b, select(x > 0.5, 1.0 - x, x), x > 0.5);
}

template <typename Real>
Real betaCdf(Real x, Real a, Real b) {
    Parameters<Real> given;
    a = given.take(a, kFirstShapeRule);
    b = given.take(b, kSecondShapeRule);
    return given.result(x, withinUnit(betaTailAt(x, a, b).onSide(false), x <= 0.0, x >= 1.0));
}

template <typename Real>
Real betaQuantile(Real p, Real a, Real b) {
    Parameters<Real> given;
    p = given.take(p, kProbabilityRule);
    a = given.take(a, kFirstShapeRule);
    b = given.take(b, kSecondShapeRule);
    const Odds<Real> found = betaOdds(a, b, targetOf(p));
    const Real odds = atMost(found.base * exp(found.rest), 1 / kLeastOdds);
    const Real x = select(odds > 1.0, 1.0 - 1.0 / (odds + 1.0), odds / (odds + 1.0));
    return given.result(p, withinUnit(x, p == 0.0, p == 1.0));
}

template <typename Real>
Real gammaCdf(Real x, Real shape) {
    Parameters<Real> given;
    shape = given.take(shape, kModerateShapeRule);
    return given.result(x, select(x > 0.0, gammaTail(shape, x).onSide(false), Real(0.0)));
}

template <typename Real>
Real gammaQuantile(Real p, Real shape) {
    Parameters<Real> given;
    p = given.take(p, kProbabilityRule);
    shape = given.take(shape, kModerateShapeRule);
    const Target<Real> target = targetOf(p);
    const Real guess = guessOdds(shape, Real(kHuge), target, kHuge, kLogOfHuge);
    const Odds<Real> found =
        solveForOdds(target, guess, kMostForGamma, [&](Real x) { return gammaTail(shape, x); });
    const Real x = select(p < 1.0, found.base * exp(found.rest), Real(kInfinity));
    return given.result(p, select(p > 0.0, x, Real(0.0)));
}

// Both tails together are the lower tail of a beta number whose odds are df / t^2.
template <typename Real>
Real tCdf(Real t, Real df) {
    Parameters<Real> given;
    df = given.take(df, kModerateFreedomRule);
    const Real far = sqrt(df) * 0x1p60; // from where the tail is a power of t
    const Real size = select(abs(t) < far, abs(t), far);
    const Real square = size * size;
    const FlagOf<Real> mirrored = square < df;
    Real tails =
        betaTail(df * 0.5, Real(0.5), select(mirrored, square, df) / (df + square), mirrored).onSide(false);
    seldom(abs(t) > far, std::tie(tails), [&] { tails = tails * exp(df * (log(far) - log(abs(t)))); });
    return given.result(t, select(t > 0.0, fma(tails, -0.5, 1.0), tails * 0.5));
}

template <typename Real>
Real tQuantile(Real p, Real df) {
    Parameters<Real> given;
    p = given.take(p, kProbabilityRule);
    df = given.take(df, kModerateFreedomRule);
    const Real tails = min(p, 1.0 - p) * 2.0;
    const Odds<Real> found = betaOdds(df * 0.5, Real(0.5), targetOf(tails));
    const Real size = sqrt(df) / sqrt(found.base) * exp(found.rest * -0.5);
    const Real bounded = select(tails == 0.0, Real(kInfinity), select(tails == 1.0, Real(0.0), size));
    return given.result(p, timesSignOf(bounded, p - 0.5));
}

// For a whole k from 0 on.
template <typename Real>
Real poissonUpTo(Real k, Real mean) {
    return gammaTail(k + 1.0, mean).onSide(true);
}

template <typename Real>
Real poissonCdf(Real k, Real mean) {
    Parameters<Real> given;
    mean = given.take(mean, kMeanRule);
    const Real whole = select(k > 0.0, floor(atMost(k, 0x1p60)), Real(0.0));
    return given.result(k, select(k < 0.0, Real(0.0), poissonUpTo(whole, mean)));
}

template <typename Real>
Real poissonQuantile(Real p, Real mean) {
    Parameters<Real> given;
    p = given.take(p, kProbabilityRule);
    mean = given.take(mean, kMeanRule);
    return given.result(p, leastCount(p, mean, mean, Real(1.0), Real(kInfinity),
                                      [&](Real k) { return poissonUpTo(k, mean); }));
}

// For a whole k from 0 to n - 1.
template <typename Real>
Real binomialUpTo(Real k, Real n, Real chance) {
    return select(chance < 1.0, betaTailAt(chance, k + 1.0, n - k).onSide(true), Real(0.0));
}

template <typename Real>
Real binomialCdf(Real k, Real n, Real chance) {
    Parameters<Real> given;
    n = given.take(n, kTrialsRule);
    chance = given.take(chance, kChanceRule);
    const FlagOf<Real> inside = k >= 0.0 && k < n;
    const Real cdf = binomialUpTo(select(inside, floor(k), Real(0.0)), select(inside, n, Real(1.0)), chance);
    return given.result(k, withinUnit(cdf, k < 0.0, k >= n));
}

template <typename Real>
Real binomialQuantile(Real p, Real n, Real chance) {
    Parameters<Real> given;
    p = given.take(p, kProbabilityRule);
    n = given.take(n, kTrialsRule);
    chance = given.take(chance, kChanceRule);
    const Real mean = n * chance;
    return given.result(p, leastCount(p, mean, fma(-mean, chance, mean), fma(chance, -2.0, 1.0), n,
                                      [&](Real k) { return binomialUpTo(k, n, chance); }));
}

} // namespace pyre::math
