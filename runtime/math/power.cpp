// exp(y * log(x)), with the logarithm carried to about 70 bits, since the product magnifies its error up to
// 745 times. The core has no tables and no branches, so that vector and GPU code can repeat it exactly.
#include "runtime/math/power.h"

#include "runtime/math/double_double.h"
#include "runtime/math/exact.h"

#include <algorithm>
#include <bit>

namespace pyre {

namespace {

constexpr DoubleDouble kLn2{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
constexpr DoubleDouble kOneThird{0x1.5555555555555p-2, 0x1.5555555555555p-56};
constexpr DoubleDouble kOneFifth{0x1.999999999999ap-3, -0x1.999999999999ap-57};
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// For finite x > 0. With x = m * 2^e and s = (m - 1) / (m + 1), log(m) = 2s (1 + s^2/3 + s^4/5 + ...).
DoubleDouble logarithm(double x) {
    const bool subnormal = x < 0x1p-1022;
    const auto bits = std::bit_cast<int64_t>(subnormal ? x * 0x1p54 : x);
    const int64_t exponent = (bits - std::bit_cast<int64_t>(0x1.6a09e667f3bcdp-1)) >> 52; // m near 1
    const auto m = std::bit_cast<double>(bits - exponent * (int64_t{1} << 52));

    const DoubleDouble divisor = exactSum(m, 1);
    const double reciprocal = 1 / divisor.high;
    DoubleDouble s{(m - 1) * reciprocal, 0};
    s.low = std::fma(-s.high, divisor.low, std::fma(-s.high, divisor.high, m - 1)) * reciprocal;

    const DoubleDouble square = s * s;
    double tail = 1.0 / 27;
#pragma GCC unroll 10
    for (int odd = 25; odd >= 7; odd -= 2)
        tail = std::fma(tail, square.high, 1.0 / odd);
    DoubleDouble series = orderedSum(kOneFifth, square * DoubleDouble{tail, 0});
    series = orderedSum(kOneThird, square * series);
    series = orderedSum(s, s * square * series);

    const DoubleDouble whole{static_cast<double>(exponent - (subnormal ? 54 : 0)), 0};
    const DoubleDouble sum = orderedSum(whole * kLn2, DoubleDouble{2 * series.high, 2 * series.low});
    return orderedSum(sum.high, sum.low);
}

double twoToThe(int64_t exponent) {
    return std::bit_cast<double>((exponent + 1023) << 52);
}

// With z = n ln 2 + r, exp(z) = 2^n (1 + r + r^2/2 + ...).
double exponential(DoubleDouble z) {
    // Past these the result is infinite or zero whatever the low part.
    const double high = std::clamp(z.high, -800.0, 800.0);
    const double low = high == z.high ? z.low : 0;
    const double n = std::fma(high, 0x1.71547652b82fep0, 0x1.8p52) - 0x1.8p52;
    const DoubleDouble r = exactSum(std::fma(-n, kLn2.high, high), std::fma(-n, kLn2.low, low));

    double factorial = 1307674368000; // 15!
    double tail = 1 / factorial;
#pragma GCC unroll 12
    for (int term = 15; term > 3; --term) {
        factorial /= term;
        tail = std::fma(tail, r.high, 1 / factorial);
    }
    const DoubleDouble square = r * r;
    const DoubleDouble curve{square.high / 2, std::fma(square.high * r.high, tail, square.low / 2)};
    const DoubleDouble sum = orderedSum(DoubleDouble{1, 0}, orderedSum(r, curve));

    // In two steps, since 2^n alone may be out of range.
    const auto whole = static_cast<int64_t>(n);
    return (sum.high + sum.low) * twoToThe(whole >> 1) * twoToThe(whole - (whole >> 1));
}

double positivePower(double x, double y) {
    return exponential(logarithm(x) * DoubleDouble{y, 0});
}

#if defined(__x86_64__)
// The same arithmetic, with fma as an instruction and not as a library call.
[[gnu::target("fma"), gnu::flatten]] double positivePowerWithFma(double x, double y) {
    return positivePower(x, y);
}
#endif

double magnitudePower(double x, double y) {
    if (x == 1)
        return 1;
    if (x == 0 || x == kInfinity || std::fabs(y) == kInfinity)
        return (x > 1) == (y > 0) ? kInfinity : 0;
    if (y == 0.5)
        return std::sqrt(x);
#if defined(__x86_64__)
    if (__builtin_cpu_supports("fma"))
        return positivePowerWithFma(x, y);
#endif
    return positivePower(x, y);
}

} // namespace

double power(double x, double y) {
    if (y == 2)
        return x * x;
    if (y == 0 || x == 1)
        return 1;
    if (std::isnan(x) || std::isnan(y))
        return std::numeric_limits<double>::quiet_NaN();
    if (!std::signbit(x))
        return magnitudePower(x, y);
    const bool whole = floorOf(y) == y;
    if (!whole && x != 0 && x != -kInfinity)
        return std::numeric_limits<double>::quiet_NaN();
    const bool odd = whole && (toInteger(y) & 1) != 0;
    return odd ? -magnitudePower(-x, y) : magnitudePower(-x, y);
}

} // namespace pyre
