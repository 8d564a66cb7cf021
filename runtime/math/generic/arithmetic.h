// The functions that need no approximation.
#pragma once

#include "runtime/math/generic/number.h"
#include "runtime/math/parameters.h"

namespace pyre::math {

// Halves go away from zero. Adding a whole half would carry the number just below one half up to 1.
template <typename Real>
Real round(Real x) {
    return trunc(x + timesSignOf(Real(0x1.fffffffffffffp-2), x));
}

// By the exact value of x, so 2.675, which is a little less than that, gives 2.67.
template <typename Real>
Real roundTo(Real x, Real decimals) {
    Real scale = 1.0;
    Real rest = abs(decimals);
    for (const auto& [digits, power] :
         {std::pair{16.0, 1e16}, {8.0, 1e8}, {4.0, 1e4}, {2.0, 100.0}, {1.0, 10.0}}) {
        scale = select(rest >= digits, scale * power, scale);
        rest = select(rest >= digits, rest - digits, rest);
    }
    const FlagOf<Real> coarse = decimals < 0.0;
    const Real size = abs(x);
    const Real units = select(coarse, size / scale, size * scale);
    const Real lost = select(coarse, fma(-units, scale, size), fma(size, scale, -units));
    const Real below = floor(units);
    const Real whole = select(units - below == 0.5 && lost < 0.0, below, round(units));
    const Real rounded = select(units < 0x1p52, select(coarse, whole * scale, whole / scale), size);
    return select(kDecimalsRule.allows(decimals), timesSignOf(rounded, x), Real(kNan));
}

// Equal numbers differ at most in the sign of zero.
template <typename Real>
Real min(Real a, Real b) {
    return select(a == b, fromBits(bitsOf(a) | bitsOf(b)), select(a < b || isNan(a), a, b));
}

template <typename Real>
Real max(Real a, Real b) {
    return select(a == b, fromBits(bitsOf(a) & bitsOf(b)), select(a > b || isNan(a), a, b));
}

// As min and max, for a bound that is known and not NaN.
template <typename Real>
Real atMost(Real x, double bound) {
    return select(std::signbit(bound) ? x >= bound : x > bound, Real(bound), x);
}

template <typename Real>
Real atLeast(Real x, double bound) {
    return select(std::signbit(bound) ? x < bound : x <= bound, Real(bound), x);
}

template <typename Real>
Real hypot(Real x, Real y) {
    const FlagOf<Real> ordered = abs(x) > abs(y);
    const Real large = abs(select(ordered, x, y));
    const Real small = abs(select(ordered, y, x));
    const auto length = [](Real a, Real b) { return sqrt(fma(a, a, b * b)); };
    Real result = length(large, small);
    seldom(!(result > 0x1p-450 && result < kInfinity), std::tie(result), [&] {
        const Real scale = select(large > 1.0, Real(0x1p-600), Real(0x1p600));
        result = length(large * scale, small * scale) / scale;
        result = select(large == kInfinity || small == kInfinity, Real(kInfinity), result);
    });
    return result;
}

// For a >= 0, a finite b > 0 and their quotient, below 2^53. Rounding can make its whole part 1 too large.
template <typename Real>
Real remainderAfter(Real a, Real b, Real quotient) {
    const Real rest = fma(-trunc(quotient), b, a);
    return select(rest < 0.0, rest + b, rest);
}

// For a finite a >= 0 and b > 0: long division, 50 bits at a time.
template <typename Real>
Real longRemainder(Real a, Real b) {
    Real divisor = b;
    repeatWhile(FlagOf<Real>(true), std::tie(divisor), [&] {
        divisor = divisor * 0x1p50;
        return a * 0x1p-52 > divisor;
    });
    repeatWhile(FlagOf<Real>(true), std::tie(a, divisor), [&] {
        a = remainderAfter(a, divisor, a / divisor);
        divisor = divisor * 0x1p-50;
        return divisor >= b;
    });
    return a;
}

// C's fmod.
template <typename Real>
Real remainder(Real x, Real y) {
    const Real a = abs(x);
    const Real b = abs(y);
    const Real quotient = a / b;
    Real rest = remainderAfter(a, b, quotient);
    seldom(!(quotient < 0x1p53 && b < kInfinity), std::tie(rest), [&] {
        const FlagOf<Real> defined = a < kInfinity && b > 0.0;
        rest = select(defined, a, Real(kNan));
        when(defined && b < kInfinity, std::tie(rest), [&] { rest = longRemainder(a, b); });
    });
    return timesSignOf(rest, x);
}

// For a divisor of 1, 2, 4 and so on.
template <typename Real>
Real remainderByPowerOfTwo(Real x, double divisor) {
    const Real a = abs(x);
    return timesSignOf(fma(trunc(a * (1 / divisor)), -divisor, a), x);
}

} // namespace pyre::math
