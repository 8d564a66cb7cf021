// Numbers of about 106 bits, as the unevaluated sum of two doubles. Only +, -, *, / and fma are used,
// which every device rounds alike.
#pragma once

#include "runtime/math/generic/number.h"

namespace pyre::math {

template <typename Real>
struct DoubleDouble {
    Real high = 0.0;
    Real low = 0.0;
};

// Needs |a| >= |b|, or a == 0.
template <typename Real>
DoubleDouble<Real> orderedSum(Real a, Real b) {
    const Real high = a + b;
    return {high, b - (high - a)};
}

template <typename Real>
DoubleDouble<Real> exactSum(Real a, Real b) {
    const Real high = a + b;
    const Real fromB = high - a;
    return {high, (a - (high - fromB)) + (b - fromB)};
}

template <typename Real>
DoubleDouble<Real> exactProduct(Real a, Real b) {
    const Real high = a * b;
    return {high, fma(a, b, -high)};
}

template <typename Real>
DoubleDouble<Real> operator*(DoubleDouble<Real> a, DoubleDouble<Real> b) {
    const DoubleDouble<Real> product = exactProduct(a.high, b.high);
    return {product.high, fma(a.high, b.low, fma(a.low, b.high, product.low))};
}

template <typename Real>
DoubleDouble<Real> operator+(DoubleDouble<Real> a, DoubleDouble<Real> b) {
    const DoubleDouble<Real> sum = exactSum(a.high, b.high);
    return exactSum(sum.high, sum.low + (a.low + b.low));
}

template <typename Real>
DoubleDouble<Real> operator-(DoubleDouble<Real> a) {
    return {-a.high, -a.low};
}

template <typename Real>
DoubleDouble<Real> operator/(DoubleDouble<Real> a, Real b) {
    const Real high = a.high / b;
    return {high, (fma(-high, b, a.high) + a.low) / b};
}

// Needs |a| >= |b|, or a == 0.
template <typename Real>
DoubleDouble<Real> orderedSum(DoubleDouble<Real> a, DoubleDouble<Real> b) {
    const DoubleDouble<Real> sum = orderedSum(a.high, b.high);
    return {sum.high, sum.low + (a.low + b.low)};
}

} // namespace pyre::math
