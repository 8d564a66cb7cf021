// The numbers that exercises are made of, and how results are compared.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

namespace pyre {

enum class Values {
    Plain,
    Tiny, // products underflow to subnormals and signed zeros
    Wild  // every exponent, and some zeros, infinities and NaNs
};

// An output starts as this, with a guard on either side.
constexpr double kUnwritten = -0x1.5555p+555;
constexpr size_t kGuardLength = 64;

// Plain ones lie between -1 and 1.
std::vector<double> randomValues(uint64_t count, Values values, uint32_t stream);

// Zeros, infinities, a NaN, the ends of each range, ties, and the edges of whole numbers.
std::vector<double> specialValues();

inline bool sameBits(double a, double b) {
    return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b) || (std::isnan(a) && std::isnan(b));
}

} // namespace pyre
