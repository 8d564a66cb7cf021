// Numbers of about 106 bits, as the unevaluated sum of two doubles. Only +, -, *, / and fma are used,
// which every device rounds alike.
#pragma once

#include <cmath>

namespace pyre {

struct DoubleDouble {
    double high = 0;
    double low = 0;
};

// Needs |a| >= |b|, or a == 0.
inline DoubleDouble orderedSum(double a, double b) {
    const double high = a + b;
    return {high, b - (high - a)};
}

inline DoubleDouble exactSum(double a, double b) {
    const double high = a + b;
    const double fromB = high - a;
    return {high, (a - (high - fromB)) + (b - fromB)};
}

inline DoubleDouble exactProduct(double a, double b) {
    const double high = a * b;
    return {high, std::fma(a, b, -high)};
}

inline DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
    const DoubleDouble product = exactProduct(a.high, b.high);
    return {product.high, std::fma(a.high, b.low, std::fma(a.low, b.high, product.low))};
}

// Needs |a| >= |b|, or a == 0.
inline DoubleDouble orderedSum(DoubleDouble a, DoubleDouble b) {
    const DoubleDouble sum = orderedSum(a.high, b.high);
    return {sum.high, sum.low + (a.low + b.low)};
}

} // namespace pyre
