// The tails of the beta distribution. Those of Student's t, the binomial, the gamma and the Poisson
// distribution are cases of it: a gamma number is b times a beta number whose b is huge.
//
// A tail is the density of the log odds, x^a y^b / B(a, b) with y = 1 - x, times a ratio. The density's
// exponent is carried in two doubles, since exp magnifies its error. The ratio is a continued fraction or,
// near the middle of a narrow distribution, Temme's uniform expansion.
#pragma once

#include "runtime/math/generic/gamma_function.h"
#include "runtime/math/generic/normal.h"
#include "runtime/math/generic/power.h"

namespace pyre::math {

// The b of a gamma number, and a scale that keeps products with a tiny x from underflowing.
constexpr double kHuge = 0x1p400;
constexpr double kLogOfHuge = 400 * kLn2;

// The smaller tail at a point: factor exp(exponent).
template <typename Real>
struct Tail {
    FlagOf<Real> upper;
    Real factor;
    Real exponent;
    Real value;
    Real hazard; // the density of the log odds, over the tail
    Real drift;  // the slope of that density's logarithm

    Real onSide(FlagOf<Real> wantsUpper) const {
        return select((upper && wantsUpper) || (!upper && !wantsUpper), value, 1.0 - value);
    }
};

// m - a - a log(m / a), from gap = m - a and from m times kHuge.
template <typename Real>
DoubleDouble<Real> deviance(Real a, DoubleDouble<Real> gap, DoubleDouble<Real> scaled) {
    using Wide = DoubleDouble<Real>;
    constexpr std::array kSeries{2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17};
    const Real v = gap.high / fma(a, 2.0, gap.high);
    const Real square = v * v;
    Wide result{v * fma(-a * square, polynomial(square, kSeries), gap.high)};
    when(square > 0.01, std::tie(result.high, result.low), [&] {
        const Wide ratio = scaled / a;
        // Beyond this, the logarithm is nothing beside the gap.
        const FlagOf<Real> moderate = ratio.high < 1e300;
        const Wide offset = Wide{-400.0} * Wide{kLn2, kLn2Low};
        const Wide logarithm =
            wideLog(select(moderate, ratio.high, Real(1e300))) +
            Wide{offset.high, offset.low + select(moderate, ratio.low / ratio.high, Real(0.0))};
        result = gap + logarithm * Wide{-a};
    });
    return result;
}

// The lower tail over the density, for drift + 1 >= 2x. It is the even part of the usual continued fraction,
// in which the drift a - (a + b) x stands by itself, and is summed by Steed's method.
template <typename Real>
Real ratioByFraction(Real a, Real b, Real x, Real y, Real drift) {
    constexpr double kMostTerms = 400; // no valid operands take half as many
    const Real total = a + b;
    const Real lead = drift + 1.0;
    Real inverse = 1.0 / (a + 1.0);
    Real sum = a * inverse * lead;
    Real n = 0.0;
    Real quotient = 0.0;
    Real weight = 1.0;
    repeatWhile(FlagOf<Real>(true), std::tie(inverse, sum, n, quotient, weight), [&] {
        const Real falling = ((a + n) * inverse) * ((total + n) * x * inverse);
        n = n + 1.0;
        const Real rising = n * ((b - n) * x);
        const Real next = 1.0 / (a + fma(n, 2.0, 1.0));
        const Real above = falling * rising;
        const Real below = fma((a + n) * next, fma(n, y + 1.0, lead), fma(rising, inverse, n));
        inverse = next;
        quotient = 1.0 / fma(above, quotient, below);
        const Real term = weight * above * quotient;
        weight = -term * quotient;
        sum = sum + term;
        return abs(term) > sum * 0x1p-54 && n < kMostTerms;
    });
    return 1.0 / sum;
}

// The tail over the density, on the side of z. In the variable w = z / sqrt(size), for which the density is
// exp(-z^2 / 2), the log odds have a slope whose series follows from u u' = w (1 + q u) (1 - p u).
template <typename Real>
Real ratioByExpansion(Real p, Real q, Real size, Real z) {
    constexpr size_t kTerms = 13;
    std::array<Real, kTerms> square, u, slope; // of u / w, and its reciprocal
    square[0] = u[0] = slope[0] = 1.0;
    for (size_t k = 1; k < kTerms; ++k) {
        const Real linear = (q - p) * u[k - 1];
        square[k] =
            (k == 1 ? linear : fma(-p * q, square[k - 2], linear)) * (2.0 / static_cast<double>(k + 2));
        Real twice = square[k];
        for (size_t j = 1; j < k; ++j)
            twice = fma(-u[j], u[k - j], twice);
        u[k] = twice * 0.5;
        slope[k] = -u[k];
        for (size_t j = 1; j < k; ++j)
            slope[k] = fma(-u[j], slope[k - j], slope[k]);
    }
    // Integrating by parts leaves a normal tail and a polynomial.
    const Real inverse = 1.0 / size;
    const Real unit = sqrt(inverse);
    Real rest = 0.0;
    Real previous = 0.0;
    Real beforeThat = 0.0;
    for (size_t k = kTerms - 1; k-- > 0;) {
        const Real coefficient = fma(beforeThat, static_cast<double>(k + 2), slope[k + 1]) * inverse;
        rest = fma(rest, z * unit, coefficient);
        beforeThat = previous;
        previous = coefficient;
    }
    const Real normal = scaledNormalTail(abs(z)) * unit * 0x1.40d931ff62706p1;
    return fma(normal, beforeThat + 1.0, select(z > 0.0, rest, -rest));
}

// The upper tail where a is small, and so the lower one is nearly 1. `total` is (a + b) x.
template <typename Real>
Real upperTailOfSmallShape(Real a, Real b, Real x, Real total) {
    constexpr double kMostTerms = 200;
    const Real logarithm = log(fma(x, kLeastForStirling, total));
    const Real excess = expm1(fma(a, logarithm, logGammaRise(b, a) - logFactorial(a)));
    Real n = 0.0;
    Real term = 1.0;
    Real sum = 0.0;
    repeatWhile(FlagOf<Real>(true), std::tie(n, term, sum), [&] {
        n = n + 1.0;
        term = term * ((n - b) * x) / n;
        sum = sum + term / (a + n);
        return abs(term) > 0x1p-56 && n < kMostTerms;
    });
    return -fma((excess + 1.0) * a, sum, excess);
}

// x is at most 1/2, and `scaled` is (a + b) x kHuge, which is above 0 even where x has underflowed.
template <typename Real>
Tail<Real> tailAt(Real a, Real b, Real x, DoubleDouble<Real> scaled) {
    using Wide = DoubleDouble<Real>;
    constexpr double kLeastForExpansion = 200;
    const Real total = a + b;
    const Peak<Real> first = peakOf(a);
    const Peak<Real> second = peakOf(b);
    const Peak<Real> both = peakOf(total);
    const Real peak = first.factor * (second.factor / both.factor);
    const Real size = a * (b / total);

    const Wide count{scaled.high * (1 / kHuge), scaled.low * (1 / kHuge)};
    const Wide gap = count + Wide{-a};
    const Wide others = Wide{b} + -gap;
    const Wide ofFirst = deviance(a, gap, scaled);
    const Wide fall = ofFirst + deviance(b, -gap, Wide{others.high * kHuge, others.low * kHuge});
    const Wide exponent = Wide{first.exponent + (second.exponent - both.exponent)} + -fall;

    const FlagOf<Real> central = size >= kLeastForExpansion && fall.high < 8.0;
    const Real z = timesSignOf(sqrt(abs(fall.high) * 2.0), gap.high);
    const FlagOf<Real> upper = select(central, z > 0.0, fma(x, 2.0, gap.high) > 1.0);
    // An upper tail is the lower one of the mirror image.
    const Real near = select(upper, b, a);
    const Real far = select(upper, a, b);
    const Real y = 1.0 - x;
    const Real along = select(upper, y, x);
    Real ratio = 0.0;
    when(central, std::tie(ratio), [&] { ratio = ratioByExpansion(a / total, b / total, size, z); });
    when(!central, std::tie(ratio), [&] {
        ratio = ratioByFraction(near, far, along, select(upper, x, y), select(upper, gap.high, -gap.high));
    });

    const Real rough = exp(exponent.high);
    const Real power = fma(rough, exponent.low, rough);
    const Real factor = peak * ratio;
    const Real direct = factor * power;
    Real other = 1.0 - direct;
    seldom(near < 0.5 && direct > 0.9, std::tie(other),
           [&] { other = upperTailOfSmallShape(near, far, along, select(upper, others.high, count.high)); });
    const FlagOf<Real> flips = direct > 0.5;
    return {select(flips, !upper, upper),
            select(flips, other, factor),
            select(flips, Real(0.0), exponent.high),
            select(flips, other, direct),
            select(flips, peak * power, Real(1.0)) / select(flips, other, ratio),
            -gap.high};
}

// At the x that is `small` if not `mirrored`, and otherwise 1 - small, which a double might not hold.
template <typename Real>
Tail<Real> betaTail(Real a, Real b, Real small, FlagOf<Real> mirrored) {
    const Real x = select(small > kLeastPositive, small, Real(kLeastPositive));
    const DoubleDouble<Real> total = exactSum(a * kHuge, b * kHuge);
    Tail<Real> tail =
        tailAt(select(mirrored, b, a), select(mirrored, a, b), x, total * DoubleDouble<Real>{x});
    tail.upper = select(mirrored, !tail.upper, tail.upper);
    tail.drift = select(mirrored, -tail.drift, tail.drift);
    return tail;
}

// Far beyond every quantile of a moderate shape.
constexpr double kMostForGamma = 0x1p360;

template <typename Real>
Tail<Real> gammaTail(Real shape, Real given) {
    const Real x = select(given > kLeastPositive, atMost(given, kMostForGamma), Real(kLeastPositive));
    return tailAt(shape, Real(kHuge), x * (1 / kHuge), {x * kHuge});
}

} // namespace pyre::math
