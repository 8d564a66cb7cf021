// The templates of this folder are written once, over a type Real. On double they compute; on the recording
// type of runtime/ir/expand they emit kernel IR. This file is their whole vocabulary, as double has it.
//
// They run as vector code, so the common path has no branch: it is also run on operands that it cannot
// serve, and a `when` mends the result for those. No result may depend on the sign or payload of a NaN.
#pragma once

#include "runtime/math/philox.h"

#include <bit>
#include <cmath>
#include <cstddef>
#include <limits>
#include <tuple>

namespace pyre::math {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr uint64_t kSignBit = uint64_t{1} << 63;

// A sum with this is rounded to a whole number, which is left in the low bits.
constexpr double kRounder = 0x1.8p52;

using std::abs, std::ceil, std::floor, std::fma, std::sqrt, std::trunc;

inline uint64_t bitsOf(double x) {
    return std::bit_cast<uint64_t>(x);
}

inline double fromBits(uint64_t bits) {
    return std::bit_cast<double>(bits);
}

// For a word from 0 to 2^53, and back.
inline double toReal(uint64_t word) {
    return static_cast<double>(static_cast<int64_t>(word));
}

inline uint64_t toWord(double whole) {
    return static_cast<int64_t>(whole);
}

template <typename T>
T select(bool condition, T yes, T no) {
    return condition ? yes : no;
}

template <size_t kCount>
uint64_t lookUp(const std::array<uint64_t, kCount>& table, uint64_t index) {
    return table[index];
}

// The four words of the counter and of the result are paired, the first of each pair in the low half.
inline std::pair<uint64_t, uint64_t> philoxPair(uint64_t first, uint64_t second, uint64_t key) {
    const auto low = [](uint64_t word) { return static_cast<uint32_t>(word); };
    const PhiloxBlock block = philox({low(first), low(first >> 32), low(second), low(second >> 32)}, key);
    return {block[0] | uint64_t{block[1]} << 32, block[2] | uint64_t{block[3]} << 32};
}

// The tuple must tie every outer variable that the body changes.
template <typename Changed, typename Body>
void when(bool condition, const Changed&, const Body& body) {
    if (condition)
        body();
}

// The same, for a case so rare that vector code should be short there rather than fast.
template <typename Changed, typename Body>
void seldom(bool condition, const Changed& changed, const Body& body) {
    when(condition, changed, body);
}

// The body tells whether it is to run again.
template <typename Changed, typename Body>
void repeatWhile(bool again, const Changed&, const Body& body) {
    while (again)
        again = body();
}

// Unsigned, with 64 bits that wrap around.
template <typename Real>
using WordOf = decltype(bitsOf(std::declval<Real>()));

template <typename Real>
using FlagOf = decltype(std::declval<Real>() < std::declval<Real>());

template <typename Real>
FlagOf<Real> isNan(Real x) {
    return x != x; // NOLINT(misc-redundant-expression)
}

// Negates x if `sign` has its sign bit set.
template <typename Real>
Real timesSignOf(Real x, Real sign) {
    return fromBits(bitsOf(x) ^ (bitsOf(sign) & kSignBit));
}

// The whole number that a sum with kRounder holds must be from -1022 to 1023.
template <typename Real>
Real twoToThe(Real rounded) {
    return fromBits((bitsOf(rounded) + 1023) << 52);
}

// The high half of a product.
template <typename Word>
Word multiplyHigh(Word a, Word b) {
    constexpr uint64_t kLow = 0xFFFFFFFF;
    const Word first = (a >> 32) * (b & kLow) + ((a & kLow) * (b & kLow) >> 32);
    const Word second = (a & kLow) * (b >> 32) + (first & kLow);
    return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

// 1 if the sum wraps around, and 0 if not.
template <typename Word>
Word carryOf(Word a, Word b) {
    return ((a >> 1) + (b >> 1) + (a & b & 1)) >> 63;
}

// Horner's rule on every `kStep`th coefficient from `kFirst` on.
template <size_t kFirst = 0, size_t kStep = 1, typename Real, size_t kCount>
Real polynomial(Real x, const std::array<double, kCount>& coefficients) {
    if constexpr (kFirst + kStep >= kCount)
        return coefficients[kFirst];
    else
        return fma(polynomial<kFirst + kStep, kStep>(x, coefficients), x, coefficients[kFirst]);
}

// The even and odd terms as two chains, which take half as long as one.
template <typename Real, size_t kCount>
Real splitPolynomial(Real x, Real square, const std::array<double, kCount>& coefficients) {
    const Real even = polynomial<0, 2>(square, coefficients);
    return fma(polynomial<1, 2>(square, coefficients), x, even);
}

} // namespace pyre::math
