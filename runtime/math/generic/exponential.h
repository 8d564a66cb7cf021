// With x = n log(2) + r, exp(x) = 2^n exp(r).
#pragma once

#include "runtime/math/generic/coefficients.h"
#include "runtime/math/generic/number.h"

namespace pyre::math {

constexpr double kLn2 = 0x1.62e42fefa39efp-1;
constexpr double kLn2Low = 0x1.abc9e3b39803fp-56;
constexpr double kLog2E = 0x1.71547652b82fep0;

template <typename Real>
struct Reduced {
    Real rounded; // n + kRounder
    Real r;
};

template <typename Real>
Reduced<Real> reduceByLn2(Real x) {
    const Real rounded = fma(x, kLog2E, kRounder);
    const Real n = rounded - kRounder;
    return {rounded, fma(n, -kLn2Low, fma(n, -kLn2, x))};
}

template <typename Real>
Real expMinusOneNearZero(Real r) {
    const Real square = r * r;
    return fma(square, splitPolynomial(r, square, kExp), r);
}

template <typename Real>
Real expNearZero(Real r) {
    return fma(fma(splitPolynomial(r, r * r, kExp), r, 1.0), r, 1.0);
}

// x 2^n, where that is a normal number.
template <typename Real>
Real scaled(Real x, Real rounded) {
    return fromBits(bitsOf(x) + (bitsOf(rounded) << 52));
}

// x 2^n for |n| up to 2044: in two steps, since 2^n alone may be out of range.
template <typename Real>
Real scaledFar(Real x, Real n) {
    const Real half = floor(n * 0.5);
    return x * twoToThe(half + kRounder) * twoToThe(n - half + kRounder);
}

template <typename Real>
Real exp(Real x) {
    const Reduced<Real> reduced = reduceByLn2(x);
    const Real fraction = expNearZero(reduced.r);
    Real result = scaled(fraction, reduced.rounded);
    seldom(!(abs(x) <= 708.0), std::tie(result), [&] {
        const Real limit = select(x < 0.0, Real(0.0), x + kInfinity);
        result = select(abs(x) < 750.0, scaledFar(fraction, reduced.rounded - kRounder), limit);
    });
    return result;
}

// For |x| <= 708.
template <typename Real>
Real expMinusOne(Real x) {
    const Reduced<Real> reduced = reduceByLn2(x);
    const Real scale = twoToThe(reduced.rounded);
    return fma(expMinusOneNearZero(reduced.r), scale, scale - 1.0);
}

template <typename Real>
Real expm1(Real x) {
    Real result = select(x == 0.0, x, expMinusOne(x));
    seldom(!(abs(x) <= 708.0), std::tie(result), [&] { result = exp(x) - 1.0; });
    return result;
}

// exp(x) / 2, for an x whose exp may overflow.
template <typename Real>
Real halfOfLargeExp(Real x) {
    const Real root = exp(x * 0.5);
    return root * 0.5 * root;
}

template <typename Real>
Real sinh(Real x) {
    const Real size = abs(x);
    const Real rise = expMinusOne(size);
    Real result = (rise + rise / (rise + 1.0)) * 0.5;
    seldom(!(size <= 708.0), std::tie(result), [&] { result = halfOfLargeExp(size); });
    return timesSignOf(result, x);
}

template <typename Real>
Real cosh(Real x) {
    const Real size = abs(x);
    const Reduced<Real> reduced = reduceByLn2(size);
    const Real power = scaled(expNearZero(reduced.r), reduced.rounded);
    Real result = (power + 1.0 / power) * 0.5;
    seldom(!(size <= 708.0), std::tie(result), [&] { result = halfOfLargeExp(size); });
    return result;
}

template <typename Real>
Real tanh(Real x) {
    const Real size = abs(x);
    const Real z = x * x;
    const Real near = fma(size * z, polynomial(z, kTanh), size);
    const Reduced<Real> reduced = reduceByLn2(select(size < 20.0, size + size, Real(40.0)));
    const Real scale = twoToThe(reduced.rounded);
    const Real far = 1.0 - 2.0 / fma(expMinusOneNearZero(reduced.r), scale, scale + 1.0);
    return timesSignOf(select(size >= 0.625, far, near), x);
}

} // namespace pyre::math
