// The Poisson and binomial distributions. The first is the second with p = 0 and no limit on the trials, so
// they share both methods: inversion for a small mean, and rejection for a large one.
#pragma once

#include "runtime/math/generic/distributions.h"

#include <optional>

namespace pyre::math {

// Up to here a search costs vector code less than the rounds of rejection that its slowest lane needs.
constexpr double kLeastMeanForRejection = 32;

// The least k whose cumulated probability reaches u, where P(k + 1) = P(k) (rate - k odds) / (k + 1). Both
// sides are kept times k!, which saves the division. Only rounding can lead the search up to `most`.
template <typename Real>
Real countByInversion(Real u, Real logOfFirst, Real rate, Real odds, Real most) {
    const Reduced<Real> reduced = reduceByLn2(logOfFirst);
    Real term = scaled(expNearZero(reduced.r), reduced.rounded);
    Real rest = u - term;
    Real k = 0.0;
    Real count = 0.0;
    repeatWhile(rest > 0.0, std::tie(term, rest, k, count), [&] {
        for (int step = 0; step < 4; ++step) {
            term = term * fma(k, -odds, rate);
            k = k + 1.0;
            count = select(rest > 0.0, k, count);
            rest = fma(rest, k, -term);
        }
        return rest > 0.0 && k < most;
    });
    return select(count < most, count, most);
}

template <typename Real>
Real farBeyond(Real mean) {
    return floor(fma(mean, 2.0, 32.0));
}

// log(P(k) sqrt(2 pi mean)) for a Poisson number, where y = k + 1/2 - mean. Stirling's series in k + 1/2 is
// rough for the first few k, whose probabilities are so small that the error is below 2^-52.
template <typename Real>
Real logHeight(Real y, Real mean) {
    const Real x = mean + y;
    const Real ratio = x / mean;
    const Real inverse = 1.0 / x;
    const Real series = polynomial(inverse * inverse, std::array{1.0 / 24, -7.0 / 2880, 31.0 / 40320});
    // y is taken back from the ratio, so that the rounding of that, which x magnifies, cancels.
    return fma(inverse, series, fma(-x, logOfNormal(ratio), (ratio - 1.0) * mean));
}

template <typename Real>
struct Bounds {
    Real below, above;
};

// Of logHeight, by its Taylor series.
template <typename Real>
Bounds<Real> boundsOfLogHeight(Real y, Real inverseMean) {
    const Real t = y * inverseMean;
    const Real square = y * t;
    const Real cubic = square * fma(t, 1.0 / 6, -0.5);
    return {fma(square * t, t * (-1.0 / 3), cubic), fma(inverseMean, 1.0 / 12, cubic)};
}

// Hormann's transformed rejection (1993): u from -1/2 to 1/2 proposes mean + 1/2 + offset(u), rounded down.
template <typename Real>
struct Hat {
    Hat(Real mean, Real p) {
        const Real deviation = sqrt(fma(-mean, p, mean));
        b = fma(deviation, 2.53, 1.15);
        a = fma(b, 0.0248, fma(p, 0.01, -0.0873));
        scale = deviation * (2.83 + 3.7 / b);
    }

    // The offset, and the height there, which exp(logHeight) never exceeds.
    std::pair<Real, Real> at(Real u) const {
        const Real steepness = 1.0 / (0.5 - abs(u));
        const Real bend = a * steepness;
        return {fma(bend, 2.0, b) * u, scale / fma(bend, steepness, b)};
    }

    Real a, b, scale;
};

// A binomial's probabilities are those of two Poisson numbers, of successes and failures, multiplied.
template <typename Real>
Real countByRejection(const Draw<Real>& draw, Real mean, Real p, std::optional<Real> trials) {
    const Hat<Real> hat(mean, p);
    const Real whole = floor(mean); // kept apart, so that a large mean costs the offset no bits
    const Real fraction = mean - whole;
    const Real failures = trials ? *trials - mean : mean;
    const Real inverseMean = 1.0 / mean;
    const Real inverseFailures = 1.0 / failures;
    return firstAccepted(draw, whole, [&](Real u, Real v) {
        const auto [offset, height] = hat.at(u - 0.5);
        const Real step = floor(offset + (fraction + 0.5));
        const Real k = whole + step;
        const Real y = step + (0.5 - fraction);
        const Real level = logOfNormal(v * height);
        FlagOf<Real> possible = k >= 0.0;
        Bounds<Real> bounds = boundsOfLogHeight(y, inverseMean);
        if (trials) {
            possible = possible && k <= *trials;
            const Bounds<Real> other = boundsOfLogHeight(1.0 - y, inverseFailures);
            bounds = {bounds.below + other.below, bounds.above + other.above};
        }
        FlagOf<Real> accepted = possible && level <= bounds.below;
        seldom(possible && !accepted && level <= bounds.above, std::tie(accepted), [&] {
            const Real first = logHeight(y, mean);
            accepted = level <= (trials ? first + logHeight(1.0 - y, failures) : first);
        });
        return std::pair{k, accepted};
    });
}

template <typename Real>
Real randomPoisson(Draw<Real>& draw, Real mean) {
    const Real u = randomUniform(draw);
    const FlagOf<Real> large = mean >= kLeastMeanForRejection;
    Real count = 0.0;
    // P(0) is at least 1 - mean.
    when(!large && u > 1.0 - mean, std::tie(count),
         [&] { count = countByInversion(u, -mean, mean, Real(0.0), farBeyond(mean)); });
    when(large, std::tie(count), [&] { count = countByRejection<Real>(draw, mean, 0.0, std::nullopt); });
    return count;
}

template <typename Real>
Real randomBinomial(Draw<Real>& draw, Real n, Real chance) {
    const Real u = randomUniform(draw);
    const FlagOf<Real> mirrored = chance > 0.5;
    const Real p = select(mirrored, 1.0 - chance, chance);
    const Real mean = n * p;
    const FlagOf<Real> large = mean >= kLeastMeanForRejection;
    Real count = 0.0;
    when(!large && u > 1.0 - mean, std::tie(count), [&] {
        const Real q = 1.0 - p;
        const Real inverse = 1.0 / q;
        const Real logOfQ = fma(1.0 - q - p, inverse, logOfNormal(q)); // makes up for the rounding of q
        const Real far = farBeyond(mean);
        count = countByInversion(u, n * logOfQ, mean * inverse, p * inverse, select(n < far, n, far));
    });
    when(large, std::tie(count), [&] { count = countByRejection<Real>(draw, mean, p, n); });
    return select(mirrored, n - count, count);
}

} // namespace pyre::math
