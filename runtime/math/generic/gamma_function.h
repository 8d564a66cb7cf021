// The logarithm of the gamma function, and the forms of it that the distributions need.
#pragma once

#include "runtime/math/generic/arithmetic.h"
#include "runtime/math/generic/logarithm.h"

namespace pyre::math {

constexpr double kPi = 0x1.921fb54442d18p1;

// From here on, Stirling's series is exact to the last bit.
constexpr double kLeastForStirling = 10;
inline constexpr std::array kStirling{1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                                      1.0 / 1188, -691.0 / 360360, 1.0 / 156};

// What log_gamma(x) has beyond (x - 1/2) log(x) - x + log(2 pi) / 2.
template <typename Real>
Real stirlingRest(Real x) {
    const Real inverse = 1.0 / x;
    return inverse * polynomial(inverse * inverse, kStirling);
}

// gamma(last + 1 + t) / gamma(2 + t), for a whole `last` up to 10.
template <typename Real>
Real risingProduct(Real t, Real last) {
    Real product = 1.0;
    for (int factor = 2; factor <= kLeastForStirling; ++factor)
        product =
            select(last >= static_cast<double>(factor), product * (t + static_cast<double>(factor)), product);
    return product;
}

// Below 10 it is carried to 2 + t, where a polynomial keeps the digits beside the zeros at 1 and 2.
template <typename Real>
Real logGamma(Real given) {
    const Real x = select(given < 0.0, 1.0 - given, given);
    const Real whole = round(x);
    const Real t = x - whole;
    const FlagOf<Real> large = x >= kLeastForStirling;
    const Real product = select(whole == 0.0, fma(x, x, x), risingProduct(t, whole - 1.0));
    const Real logarithm = log(select(large || whole == 1.0, x, product));
    const Real near = fma(t, polynomial(t, kLogGamma), select(whole < 2.0, -logarithm, logarithm));
    Real result = select(large, fma(x - 0.5, logarithm - 1.0, stirlingRest(x) + 0x1.acfe390c97d69p-2), near);
    seldom(given < 0.0, std::tie(result), [&] {
        const Real r = abs(given - round(given));
        const Real sineOverPi = r * (polynomial(r * r, kSinPi) / kPi);
        result = select(r > 0.0, -log(sineOverPi) - result, Real(kInfinity));
    });
    return result + 0.0;
}

// log_gamma(1 + a) for a from 0 to 10, without rounding the sum.
template <typename Real>
Real logFactorial(Real a) {
    const Real whole = round(a);
    const Real t = a - whole;
    const Real logarithm = log1p(select(whole == 0.0, t, risingProduct(t, whole) - 1.0));
    return fma(t, polynomial(t, kLogGamma), select(whole == 0.0, -logarithm, logarithm));
}

// The number factor exp(exponent).
template <typename Real>
struct Peak {
    Real factor, exponent;
};

// a^a e^-a / gamma(a): the greatest density of the logarithm of a gamma number. It has no branch, so that a
// kernel can compute it once for all samples.
template <typename Real>
Peak<Real> peakOf(Real a) {
    const FlagOf<Real> large = a >= kLeastForStirling;
    const Real small = select(large, Real(1.0), a);
    const Real exponent = fma(small, logOfNormal(small) - 1.0, -logFactorial(small));
    return {select(large, sqrt(a * (0.5 / kPi)), a), select(large, -stirlingRest(a), exponent)};
}

// log_gamma(b + a) - log_gamma(b) - a log(b + a + 10), with an error that is small even beside a tiny a.
template <typename Real>
Real logGammaRise(Real b, Real a) {
    Real growth = 0.0; // a product, less 1
    for (int step = 0; step < kLeastForStirling; ++step) {
        const Real ratio = a / (b + static_cast<double>(step));
        growth = fma(growth, ratio, growth + ratio);
    }
    const Real shifted = b + kLeastForStirling;
    const Real r = 1.0 / shifted;
    const Real s = 1.0 / (shifted + a);
    // The slope of Stirling's series between r and s, by Horner's rule.
    Real value = 0.0;
    Real slope = 0.0;
    for (size_t i = kStirling.size(); i-- > 0;) {
        slope = fma(slope, s * s, value);
        value = fma(value, r * r, kStirling[i]);
    }
    const Real rest = -a * r * s * fma(slope * s, s + r, value);
    return fma(shifted - 0.5, log1p(a * r), -a) + rest - log1p(growth);
}

} // namespace pyre::math
