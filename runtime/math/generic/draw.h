// The bits of one random draw. docs/internals/math.md lists the counters, which are frozen.
#pragma once

#include "runtime/math/generic/sobol.h"

namespace pyre::math {

// A draw has this many blocks of its own, for distributions that need more than 64 bits.
constexpr uint64_t kExtraBlocks = 256;

template <typename Real>
struct Draw {
    using Word = WordOf<Real>;
    using Flag = FlagOf<Real>;

    // The half block that is this draw's. An even draw leaves the other half in `spare`.
    Word bits() {
        Word own = spare;
        when(!hasSpare, std::tie(own, spare), [&] {
            const auto [low, high] = point ? sobolPair() : philoxPair(first, second, key);
            own = select(odd, high, low);
            spare = high;
        });
        leavesSpare = !odd;
        return own;
    }

    // Draws past the last dimension are independent.
    std::pair<Word, Word> sobolPair() const {
        Word low = 0, high = 0;
        const Flag isPast = pair >> std::countr_zero(kSobolDimensions / 2) != 0;
        when(!isPast, std::tie(low, high), [&] { std::tie(low, high) = point->coordinates(pair); });
        seldom(isPast, std::tie(low, high), [&] { std::tie(low, high) = philoxPair(first, second, key); });
        return {low, high};
    }

    std::pair<Word, Word> extraBlock(Word index) const {
        const Word marks = select(odd, Word(3 | 1 << 22), Word(3)) | (inModel ? 0 : 1 << 23);
        return philoxPair(first, second | marks << 32 | index << 56, key);
    }

    Word key;
    Word first, second; // the counter
    bool inModel;
    Flag odd;
    Flag hasSpare;
    Word spare;
    Flag leavesSpare = false;
    const SobolPoint<Word>* point = nullptr; // unless the draws are independent
    Word pair = 0;                           // with a point: half the number of the draw
};

// The last two words of a model's counter. The first two are the sample.
template <typename Word>
Word modelCounter(Word stream, Word drawn) {
    return (drawn >> 1 & 0xFFFFFFFF) | (stream << 2 | 1) << 32;
}

constexpr uint64_t kOuterCounter = uint64_t{2} << 32;

// ((bits >> 12) + 0.5) 2^-52, without a conversion, which AVX2 lacks.
template <typename Word>
auto uniformFrom(Word bits) {
    return fromBits(bits >> 12 | bitsOf(1.0)) - 0x1.fffffffffffffp-1;
}

} // namespace pyre::math
