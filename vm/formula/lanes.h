// The vocabulary of runtime/math/generic/number.h on two vectors at a time, so that the templates there
// become vector code with the same bits. The file that includes this first defines `Simd` and ASH_WIDE.
//
// Only these functions are compiled for the wide instructions. The templates are not, until they are inlined
// into a step. A pair of vectors is passed in memory either way, so the two agree where they are not inlined.
#pragma once

#include "runtime/math/generic/number.h"

#include <array>
#include <concepts>
#include <cstring>

namespace ash {
namespace {

constexpr size_t kLanesInVector = sizeof(Simd::Doubles) / sizeof(double);
constexpr size_t kLanes = 2 * kLanesInVector;

struct Flag {
    Simd::Mask low, high;
};

struct Word {
    Simd::Words low, high;

    ASH_WIDE Word() : Word(0) {}
    ASH_WIDE Word(std::integral auto value) : low(Simd::Words{} + static_cast<uint64_t>(value)), high(low) {}
    ASH_WIDE Word(Simd::Words low, Simd::Words high) : low(low), high(high) {}
};

struct Real {
    Simd::Doubles low, high;

    ASH_WIDE Real() : Real(0.0) {}
    ASH_WIDE Real(double value) : low(Simd::broadcast(value)), high(low) {}
    ASH_WIDE Real(Simd::Doubles low, Simd::Doubles high) : low(low), high(high) {}
};

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ASH_OPERATOR(Type, op) \
    ASH_WIDE Type operator op(const Type& a, const Type& b) { return {a.low op b.low, a.high op b.high}; }
ASH_OPERATOR(Real, +) ASH_OPERATOR(Real, -) ASH_OPERATOR(Real, *) ASH_OPERATOR(Real, /)
ASH_OPERATOR(Word, +) ASH_OPERATOR(Word, -) ASH_OPERATOR(Word, *) ASH_OPERATOR(Word, &) ASH_OPERATOR(Word, |)
ASH_OPERATOR(Word, ^) ASH_OPERATOR(Word, <<) ASH_OPERATOR(Word, >>)
#undef ASH_OPERATOR

#define ASH_RELATION(op, relation) \
    ASH_WIDE Flag operator op(const Real& a, const Real& b) { \
        return {Simd::compare<relation>(a.low, b.low), Simd::compare<relation>(a.high, b.high)}; \
    }
ASH_RELATION(==, _CMP_EQ_OQ) ASH_RELATION(!=, _CMP_NEQ_UQ) ASH_RELATION(<, _CMP_LT_OQ)
ASH_RELATION(<=, _CMP_LE_OQ) ASH_RELATION(>, _CMP_GT_OQ) ASH_RELATION(>=, _CMP_GE_OQ)
#undef ASH_RELATION

#define ASH_FUNCTION(name, function) ASH_WIDE Real name(const Real& x) { return {function(x.low), function(x.high)}; }
ASH_FUNCTION(operator-, -) ASH_FUNCTION(sqrt, Simd::sqrt) ASH_FUNCTION(floor, Simd::round<_MM_FROUND_TO_NEG_INF>)
ASH_FUNCTION(ceil, Simd::round<_MM_FROUND_TO_POS_INF>) ASH_FUNCTION(trunc, Simd::round<_MM_FROUND_TO_ZERO>)
#undef ASH_FUNCTION
// NOLINTEND(bugprone-macro-parentheses)

ASH_WIDE Flag operator!(const Flag& a) { return {Simd::Mask(~a.low), Simd::Mask(~a.high)}; }
ASH_WIDE Flag operator&&(const Flag& a, const Flag& b) { return {Simd::Mask(a.low & b.low), Simd::Mask(a.high & b.high)}; }
ASH_WIDE Flag operator||(const Flag& a, const Flag& b) { return {Simd::Mask(a.low | b.low), Simd::Mask(a.high | b.high)}; }
ASH_WIDE Flag operator==(const Word& a, const Word& b) { return {Simd::equal(a.low, b.low), Simd::equal(a.high, b.high)}; }
// clang-format on

ASH_WIDE bool any(const Flag& flag) {
    return Simd::any(Simd::Mask(flag.low | flag.high));
}

ASH_WIDE Real fma(const Real& a, const Real& b, const Real& c) {
    return {Simd::fma(a.low, b.low, c.low), Simd::fma(a.high, b.high, c.high)};
}

ASH_WIDE Word bitsOf(const Real& x) {
    return {reinterpret_cast<Simd::Words>(x.low), reinterpret_cast<Simd::Words>(x.high)};
}

ASH_WIDE Real fromBits(const Word& bits) {
    return {reinterpret_cast<Simd::Doubles>(bits.low), reinterpret_cast<Simd::Doubles>(bits.high)};
}

ASH_WIDE Real abs(const Real& x) {
    return fromBits(bitsOf(x) & ~pyre::math::kSignBit);
}

// For a word below 2^52.
ASH_WIDE Real toReal(const Word& word) {
    return fromBits(word | std::bit_cast<uint64_t>(0x1p52)) - 0x1p52;
}

ASH_WIDE Real select(const Flag& flag, const Real& yes, const Real& no) {
    return {Simd::blend(flag.low, yes.low, no.low), Simd::blend(flag.high, yes.high, no.high)};
}

ASH_WIDE Word select(const Flag& flag, const Word& yes, const Word& no) {
    return bitsOf(select(flag, fromBits(yes), fromBits(no)));
}

// Lanes that are not in the branch may hold any index.
template <size_t kCount>
ASH_WIDE Word lookUp(const std::array<uint64_t, kCount>& table, const Word& index) {
    Word found;
    for (size_t lane = 0; lane < kLanesInVector; ++lane) {
        found.low[lane] = table[index.low[lane] < kCount ? index.low[lane] : 0];
        found.high[lane] = table[index.high[lane] < kCount ? index.high[lane] : 0];
    }
    return found;
}

// The body runs on all lanes, so it must have no loop.
template <typename... Values, typename Body>
ASH_WIDE void when(const Flag& condition, std::tuple<Values&...> changed, const Body& body) {
    if (!any(condition))
        return;
    const std::tuple<Values...> before = changed;
    body();
    [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
        ((std::get<kIndex>(changed) = select(condition, std::get<kIndex>(changed), std::get<kIndex>(before))),
         ...);
    }(std::index_sequence_for<Values...>());
}

template <typename... Values, typename Body>
ASH_WIDE void seldom(const Flag& condition, std::tuple<Values&...> changed, const Body& body) {
    if (any(condition)) [[unlikely]]
        when(condition, changed, body);
}

ASH_WIDE Real load(const void* from) {
    Real x;
    std::memcpy(&x.low, from, sizeof x.low);
    std::memcpy(&x.high, static_cast<const char*>(from) + sizeof x.low, sizeof x.high);
    return x;
}

ASH_WIDE void store(void* to, const Real& x) {
    std::memcpy(to, &x.low, sizeof x.low);
    std::memcpy(static_cast<char*>(to) + sizeof x.low, &x.high, sizeof x.high);
}

} // namespace
} // namespace ash
