// The tree of sums loses a spread that is tiny beside the mean, and squares leave the range of doubles long
// before the numbers do. Such samples are shifted and scaled first. Others keep their bits.
#pragma once

#include <cmath>
#include <span>

namespace ash {

struct Conditioning {
    double origin = 0;
    int exponent = 0;

    // Changes nothing if a sample is not finite.
    static Conditioning of(std::span<const double> samples);

    double operator()(double sample) const { return std::ldexp(sample - origin, -exponent); }
};

// Whether samples agree in so many leading bits that the rounding of their sums would show in their spread.
inline bool isNear(double sample, double first) {
    return std::fabs(sample - first) <= 0x1p-36 * std::fabs(first);
}

// Whether a sum of products has surely neither overflowed nor lost terms to underflow.
inline bool isInSafeRange(double sum) {
    return std::fabs(sum) >= 0x1p-900 && std::isfinite(sum);
}

// Nearly always false after two samples.
bool isNearlyConstant(std::span<const double> samples);

// Their sum over `divisor`, even where the sum itself would overflow.
double sumOver(std::span<const double> samples, double divisor);

} // namespace ash
