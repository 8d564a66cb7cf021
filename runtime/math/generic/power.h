// exp(y log(x)), with the logarithm carried to about 70 bits, since the product magnifies its error up to
// 745 times.
#pragma once

#include "runtime/math/generic/double_double.h"
#include "runtime/math/generic/logarithm.h"

namespace pyre::math {

inline constexpr std::array kOddReciprocals{1.0 / 7,  1.0 / 9,  1.0 / 11, 1.0 / 13, 1.0 / 15, 1.0 / 17,
                                            1.0 / 19, 1.0 / 21, 1.0 / 23, 1.0 / 25, 1.0 / 27};

// 1/3! to 1/15!
inline constexpr auto kFactorialReciprocals = [] {
    std::array<double, 13> reciprocals{};
    double factorial = 2;
    for (size_t i = 0; i < reciprocals.size(); ++i)
        reciprocals[i] = 1 / (factorial *= static_cast<double>(i + 3));
    return reciprocals;
}();

// For finite x > 0. With x = m 2^e and s = (m - 1) / (m + 1), log(m) = 2s (1 + s^2/3 + s^4/5 + ...).
template <typename Real>
DoubleDouble<Real> wideLog(Real x) {
    using Wide = DoubleDouble<Real>;
    const FlagOf<Real> subnormal = x < 0x1p-1022;
    const auto [m, biased] = splitExponent(select(subnormal, x * 0x1p54, x));

    const Wide divisor = exactSum(m, Real(1.0));
    const Real reciprocal = 1.0 / divisor.high;
    const Real f = m - 1.0;
    Wide s{f * reciprocal};
    s.low = fma(-s.high, divisor.low, fma(-s.high, divisor.high, f)) * reciprocal;

    const Wide square = s * s;
    Wide series = square * Wide{polynomial(square.high, kOddReciprocals)};
    series = orderedSum(Wide{0x1.999999999999ap-3, -0x1.999999999999ap-57}, series);
    series = orderedSum(Wide{0x1.5555555555555p-2, 0x1.5555555555555p-56}, square * series);
    series = orderedSum(s, s * square * series);

    const Wide exponent{biased - select(subnormal, Real(kExponentBias + 54), Real(kExponentBias))};
    const Wide whole = exponent * Wide{kLn2, kLn2Low};
    const Wide sum = orderedSum(whole, Wide{2.0 * series.high, 2.0 * series.low});
    return orderedSum(sum.high, sum.low);
}

// With z = n log(2) + r, exp(z) = 2^n (1 + r + r^2/2 + ...).
template <typename Real>
Real wideExp(DoubleDouble<Real> z) {
    using Wide = DoubleDouble<Real>;
    // Past this the result is infinite or zero whatever the low part.
    const FlagOf<Real> moderate = abs(z.high) <= 800.0;
    const Real high = select(moderate, z.high, timesSignOf(Real(800.0), z.high));
    const Real low = select(moderate, z.low, Real(0.0));
    const Real n = fma(high, kLog2E, kRounder) - kRounder;
    const Wide r = exactSum(fma(n, -kLn2, high), fma(n, -kLn2Low, low));

    const Real tail = polynomial(r.high, kFactorialReciprocals);
    const Wide square = r * r;
    const Wide curve{square.high * 0.5, fma(square.high * r.high, tail, square.low * 0.5)};
    const Wide sum = orderedSum(Wide{1.0}, orderedSum(r, curve));
    return scaledFar(sum.high + sum.low, n);
}

// C's special cases. `result` is |x|^y, if both are finite and x is not 0.
template <typename Real>
Real mendPower(Real result, Real x, Real y) {
    const Real size = abs(x);
    const FlagOf<Real> extremeBase = size == 0.0 || size == kInfinity;
    const FlagOf<Real> grows = (size > 1.0 && y > 0.0) || (size < 1.0 && y < 0.0);
    result = select(extremeBase || abs(y) == kInfinity, select(grows, Real(kInfinity), Real(0.0)), result);
    result = select(size == 1.0, Real(1.0), result);

    const FlagOf<Real> whole = floor(y) == y;
    result = select(whole && floor(y * 0.5) * 2.0 != y, timesSignOf(result, x), result);
    result = select(isNan(x) || isNan(y) || (x < 0.0 && !whole && !extremeBase), Real(kNan), result);
    return select(y == 0.0 || x == 1.0, Real(1.0), result);
}

template <typename Real>
Real pow(Real x, Real y) {
    Real result = x * x;
    when(y != 2.0, std::tie(result), [&] {
        const Real size = abs(x);
        when(y == 0.5, std::tie(result), [&] { result = sqrt(size); });
        when(y != 0.5, std::tie(result), [&] { result = wideExp(wideLog(size) * DoubleDouble<Real>{y}); });
        seldom(!(x > 0.0 && x < kInfinity && abs(y) < kInfinity), std::tie(result),
               [&] { result = mendPower(result, x, y); });
    });
    return result;
}

} // namespace pyre::math
