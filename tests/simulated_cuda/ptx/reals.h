// Floating-point values in slots.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace sim::ptx {

template <typename Real>
using BitsOf = std::conditional_t<sizeof(Real) == 8, uint64_t, uint32_t>;

template <typename Real>
Real realOf(uint64_t bits) {
    return std::bit_cast<Real>(static_cast<BitsOf<Real>>(bits));
}

// PTX leaves the payload of a computed NaN open, so it gets the least convenient one: all ones.
template <typename Real>
uint64_t computed(Real value) {
    return std::isnan(value) ? ~BitsOf<Real>{0} >> 1 : std::bit_cast<BitsOf<Real>>(value);
}

// Every float is a double exactly.
inline double widened(uint64_t bits, unsigned width) {
    return width == 64 ? realOf<double>(bits) : realOf<float>(bits);
}

} // namespace sim::ptx
