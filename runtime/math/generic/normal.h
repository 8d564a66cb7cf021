// The normal distribution, and erf.
#pragma once

#include "runtime/math/generic/logarithm.h"

namespace pyre::math {

template <typename Real, size_t kAbove, size_t kBelow>
Real rational(Real x, const std::array<double, kAbove>& above, const std::array<double, kBelow>& below) {
    const Real numerator = polynomial(x, above);
    return numerator / polynomial(x, below);
}

// factor exp(x y), for a product from -820 to 0.
template <typename Real>
Real timesExpOfProduct(Real factor, Real x, Real y) {
    // The exponential magnifies an error of the product up to 800 times, so that is kept exact.
    const Real exponent = x * y;
    const Reduced<Real> reduced = reduceByLn2(exponent);
    const Real curve = expMinusOneNearZero(reduced.r + fma(x, y, -exponent));
    // The detour by 2^200 lets the last product round a subnormal result.
    return fma(curve, factor, factor) * twoToThe(reduced.rounded + 200.0) * 0x1p-200;
}

// normal_cdf(-x) exp(x^2 / 2), for x from 0 to 40.
template <typename Real>
Real scaledNormalTail(Real x) {
    return rational(x, kNormalTailAbove, kNormalTailBelow);
}

// normal_cdf(-x), for x >= 0.
template <typename Real>
Real normalTail(Real x) {
    x = select(x > 40.0, Real(40.0), x);
    const Real half = x * -0.5;
    return timesExpOfProduct(scaledNormalTail(x), x, half);
}

template <typename Real>
Real normalPdf(Real x) {
    const Real size = select(abs(x) > 40.0, Real(40.0), abs(x));
    return timesExpOfProduct(Real(0x1.9884533d43651p-2), size, size * -0.5);
}

template <typename Real>
Real erfc(Real x) {
    const Real size = select(abs(x) > 28.0, Real(28.0), abs(x));
    const Real factor = scaledNormalTail(size * 0x1.6a09e667f3bcdp0) * 2.0;
    const Real tail = timesExpOfProduct(factor, size, -size);
    return select(x < 0.0, 2.0 - tail, tail);
}

template <typename Real>
Real normalCdf(Real x) {
    const Real tail = normalTail(abs(x));
    return select(x > 0.0, 1.0 - tail, tail);
}

template <typename Real>
Real erf(Real x) {
    const Real size = abs(x);
    const Real far = fma(normalTail(size * 0x1.6a09e667f3bcdp0), -2.0, 1.0);
    return select(size > 0.5, timesSignOf(far, x), x * polynomial(x * x, kErf));
}

// One rational function, without a logarithm, serves all but 0.1% of the range. `kInside` promises that p is
// a normal number between 0 and 1.
template <bool kInside = false, typename Real>
Real normalQuantile(Real p) {
    const Real offset = p - 0.5;
    const Real t = fma(-p, p, p);
    Real result = offset * rational(t, kQuantileAbove, kQuantileBelow);
    seldom(!(t >= 0x1p-11), std::tie(result), [&] {
        const Real tail = select(p < 0.5, p, 1.0 - p);
        const Real logarithm =
            kInside ? logOfNormal(tail) : naturalLog(logTerms(tail * 0x1p54, Real(kExponentBias + 54)));
        Real size = rational(sqrt(-logarithm), kFarQuantileAbove, kFarQuantileBelow);
        if constexpr (!kInside)
            size = select(tail > 0.0, size, select(tail == 0.0, Real(kInfinity), Real(kNan)));
        result = timesSignOf(size, offset);
    });
    return result;
}

} // namespace pyre::math
