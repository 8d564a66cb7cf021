// Scrambled Sobol points, reached by a sample's index. docs/internals/math.md describes them, and their bits
// are frozen.
//
// A coordinate is worked on with its first digit in the lowest bit. Sums and products then let each digit
// depend only on those before it, which is what nested scrambling asks for (Laine and Karras, 2011).
#pragma once

#include "runtime/math/draw_state.h"
#include "runtime/math/generic/number.h"

#include <vector>

namespace pyre::math {

constexpr uint64_t kSobolDimensions = 1024;
constexpr uint64_t kSobolDigits = 32;

// For each pair of dimensions, a word for each bit of a point's index. The even dimension has the low half.
const std::vector<uint64_t>& sobolDirections();

inline uint64_t lookUp(const std::vector<uint64_t>& table, uint64_t index) {
    return table[index];
}

// Reverses the bits within each half.
template <typename Word>
Word reverseHalves(Word word) {
    uint64_t mask = 0x0000FFFF0000FFFF;
    for (uint64_t distance = 16; distance > 0; distance /= 2, mask ^= mask << distance)
        word = (word >> distance & mask) | (word << distance & ~mask);
    return word;
}

// One to one in any number of low bits. The high half becomes a hash, which serves as further digits.
template <typename Word>
Word scrambled(Word digits, Word key) {
    digits = digits ^ digits * 0x9FB21C651E98DF26;
    digits = (digits + key) * (key >> 32 | 1);
    digits = digits ^ digits * 0xC2B2AE3D27D4EB4E;
    return digits ^ digits * 0xA0761D6478BD642C;
}

template <typename Word>
struct SobolPoint {
    Word index;
    Word key; // of its scrambling

    // Other streams than 0 take the points in an order of their own. Otherwise their draws would go together.
    static SobolPoint of(Word seed, Word sample, Word stream) {
        constexpr uint64_t kLow = 0xFFFFFFFF, kIndexBits = kLow * kScramblings;
        const auto [key, order] = philoxPair(sample & ~kIndexBits, stream << 34 | 1, seed);
        Word index = sample >> std::countr_zero(kScramblings) & kLow;
        when(stream != 0, std::tie(index),
             [&, order = order] { index = reverseHalves(scrambled(reverseHalves(index), order)) & kLow; });
        return {index, key};
    }

    // Dimensions 2 * pair and the next, as fractions of 64 bits.
    std::pair<Word, Word> coordinates(Word pair) const {
        Word both = 0, row = pair << std::countr_zero(kSobolDigits), rest = index;
        const auto addDirections = [&](uint64_t bits) {
            for (uint64_t bit = 0; bit < bits; ++bit)
                both = both ^ (lookUp(sobolDirections(), row + bit) & (Word(0) - (rest >> bit & 1)));
            row = row + bits;
            rest = rest >> bits;
            return rest != 0;
        };
        // What is written out runs faster, and a loop compiles sooner.
        repeatWhile(addDirections(16), std::tie(both, row, rest), [&] { return addDirections(4); });

        const auto mixed = [](Word word, uint64_t factor) {
            const Word product = word * factor;
            return product ^ product >> 32;
        };
        const Word own = mixed(key ^ pair * 0x9E3779B97F4A7C15, 0xD1342543DE82EF95);
        const Word even = scrambled(both, mixed(own, 0xAF251AF3B0F025B5));
        const Word odd = scrambled(both >> 32, mixed(own, 0xF1357AEA2E62A9C5));
        const Word leading = reverseHalves((even & 0xFFFFFFFF) | odd << 32);
        return {leading << 32 | even >> 32, (leading & 0xFFFFFFFF00000000) | odd >> 32};
    }
};

} // namespace pyre::math
