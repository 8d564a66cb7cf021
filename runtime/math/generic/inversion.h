// Finds the point at which a distribution reaches a probability.
#pragma once

#include "runtime/math/generic/incomplete_beta.h"

namespace pyre::math {

// Below this, and above its reciprocal, a tail is a power of the odds.
constexpr double kLeastOdds = 0x1p-900;

// A probability and its complement, of which the smaller is exact.
template <typename Real>
struct Target {
    Target(Real smaller, FlagOf<Real> isUpper)
        : z(timesSignOf(normalQuantile(smaller), select(isUpper, Real(-1.0), Real(1.0)))) {
        const Real own = log(smaller);
        const Real other = log1p(-smaller);
        logOfLower = select(isUpper, other, own);
        logOfUpper = select(isUpper, own, other);
    }

    Real z; // its normal quantile
    Real logOfLower, logOfUpper;
};

// Roughly the odds of a beta quantile, times exp(shift), which is `scale`. It is Paulson's cube root rule,
// kept between the bounds that the power laws of the two tails give.
template <typename Real>
Real guessOdds(Real a, Real b, const Target<Real>& target, double scale, double shift) {
    const auto squaredPeak = [](Real shape) { return shape * (shape / fma(shape, 2 * kPi, 1.0)); };
    const Real logOfPeak = logOfNormal(squaredPeak(a) * (squaredPeak(b) / squaredPeak(a + b))) * 0.5;
    const Real logOfBeta = -fma(a, log1p(b / a), fma(b, log1p(a / b), logOfPeak));
    const Real least = (target.logOfLower + (logOfNormal(a) + logOfBeta)) / a;
    const Real most = -(target.logOfUpper + (logOfNormal(b) + logOfBeta)) / b;
    const Real low = exp(least + shift);
    const Real high = exp(most + shift);

    const Real first = (1.0 / 9) / a;
    const Real second = (1.0 / 9) / b;
    const Real p = 1.0 - first;
    const Real q = 1.0 - second;
    const Real square = target.z * target.z;
    const Real reach = fma(abs(target.z), sqrt(first * q * q + second * fma(-square, first, p * p)), p * q);
    const Real root =
        select(target.z < 0.0, fma(-square, first, p * p) / reach, reach / fma(-square, second, q * q));
    const Real cube = a * (scale / b) * (root * root * root);
    const Real bounded = select(cube < low, low, select(cube > high, high, cube));
    return select(p > 0.0 && q > 0.0 && root > 0.0, bounded, select(least + most < 0.0, low, high));
}

// The odds base exp(rest), which a double might not hold.
template <typename Real>
struct Odds {
    Real base, rest;
};

// Halley's method on the logarithm of the smaller tail, which is concave in the log odds. It bisects where a
// step would leave what is known, or crawl.
template <typename Real, typename TailAt>
Odds<Real> solveForOdds(const Target<Real>& target, Real guess, double mostOdds, const TailAt& tailAt) {
    constexpr double kMostRounds = 100;
    const auto within = [&](Real odds) {
        return select(odds > kLeastOdds, atMost(odds, mostOdds), Real(kLeastOdds));
    };
    Real odds = within(guess);
    Real low = 0.0;
    Real high = kInfinity;
    Real rest = 0.0;
    Real round = 0.0;
    repeatWhile(FlagOf<Real>(true), std::tie(odds, low, high, rest, round), [&] {
        const Tail<Real> tail = tailAt(odds);
        FlagOf<Real> upper = tail.upper;
        Real logOfTail = log(tail.factor) + tail.exponent;
        Real hazard = tail.hazard;
        // At an end only the outer tail is a power law.
        seldom(select(upper, odds == kLeastOdds, odds == mostOdds), std::tie(upper, logOfTail, hazard), [&] {
            upper = !upper;
            logOfTail = log1p(-tail.value);
            hazard = hazard * tail.value / (1.0 - tail.value);
        });
        const Real wanted = select(upper, target.logOfUpper, target.logOfLower);
        const Real miss = wanted - logOfTail;
        const Real slope = select(upper, -hazard, hazard);
        const Real newton = miss / slope;
        const FlagOf<Real> beyond =
            (odds == kLeastOdds && newton < 0.0) || (odds == mostOdds && newton > 0.0);
        const Real bend = atLeast(atMost(fma(newton * 0.5, tail.drift - slope, 1.0), 2.0), 0.5);
        const Real step = select(beyond, newton, newton / bend);
        const FlagOf<Real> found = beyond || abs(step) < 0x1p-50 || (abs(step) < 1e-5 && abs(miss) < 1e-5);
        const FlagOf<Real> ends = found || abs(miss) <= abs(wanted) * 0x1p-51;

        low = select(step > 0.0, odds, low);
        high = select(step > 0.0, high, odds);
        const Real stepped = within(odds * exp(step));
        const FlagOf<Real> sound = stepped > low && stepped < high && (abs(miss) < 1000.0 || abs(step) < 0.3);
        const Real middle = sqrt(within(low)) * sqrt(within(high));
        odds = select(ends, odds, select(sound, stepped, middle));
        rest = select(found, step, Real(0.0));
        round = round + 1.0;
        return !ends && round < kMostRounds;
    });
    return {odds, rest};
}

template <typename Real>
Odds<Real> betaOdds(Real a, Real b, const Target<Real>& target) {
    return solveForOdds(target, guessOdds(a, b, target, 1, 0), 1 / kLeastOdds, [&](Real odds) {
        const FlagOf<Real> mirrored = odds > 1.0;
        return betaTail(a, b, select(mirrored, Real(1.0), odds) / (odds + 1.0), mirrored);
    });
}

// The least count, up to `most`, whose `cdf` reaches p. It gallops from a guess, and then bisects.
template <typename Real, typename Cdf>
Real leastCount(Real p, Real mean, Real variance, Real skew, Real most, const Cdf& cdf) {
    const FlagOf<Real> searches = p > 0.0 && p < 1.0 && mean > 0.0;
    const Real z = normalQuantile(select(searches, p, Real(0.5)));
    const Real guess = floor(fma(z, sqrt(variance), fma(fma(z, z, -1.0), skew * (1.0 / 6), mean + 0.5)));
    // So that 0.75 counts as reached by a sum that is 3/4 but for rounding.
    const Real wanted = fma(min(p, 1.0 - p), -0x1p-42, p);
    Real count = atLeast(min(guess, most - 1.0), 0.0);
    Real low = -1.0;
    Real high = select(p > 0.0 && mean > 0.0, most, Real(0.0));
    Real stride = 1.0;
    repeatWhile(searches, std::tie(count, low, high, stride), [&] {
        const FlagOf<Real> reaches = cdf(count) >= wanted;
        low = select(reaches, low, count);
        high = select(reaches, count, high);
        const Real next = select(reaches, count - stride, count + stride);
        count = select(next > low && next < high, next, low + floor((high - low) * 0.5));
        stride = stride * 2.0;
        return high - low > 1.0;
    });
    return high;
}

} // namespace pyre::math
