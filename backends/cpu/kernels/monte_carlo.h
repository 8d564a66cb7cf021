// Each lane runs Philox on its own counter, which yields two samples. Only the counter's low word varies,
// so the compiler lifts half of the first two rounds out of the loop.
#pragma once

#include "backends/cpu/kernels.h"

namespace pyre::cpu {

template <typename Simd>
class MonteCarlo {
public:
    static uint64_t countRisky(const MonteCarloPiece& piece) {
        const uint64_t firstPair = piece.first / 2;
        const uint64_t vectors = piece.count / 2 / kLanes;
        const uint64_t grouped = vectors / kGroup * kGroup;
        return countGroups<kGroup>(piece, firstPair, vectors / kGroup) +
               countGroups<1>(piece, firstPair + grouped * kLanes, vectors - grouped);
    }

private:
    using Words = typename Simd::Words;
    using Counts = typename Simd::Counts;
    static constexpr uint64_t kLanes = Simd::kWordLanes;
    static constexpr uint64_t kGroup = Simd::kPhiloxVectors;

    struct Block {
        Words c0, c1, c2, c3;
    };

    [[gnu::always_inline]] static Block round(const Block& in, Words key0, Words key1) {
        Block out;
        const Words high0 = Simd::multiplyWide(in.c0, Simd::broadcastWord(kPhiloxMultiplier0), out.c3);
        const Words high1 = Simd::multiplyWide(in.c2, Simd::broadcastWord(kPhiloxMultiplier1), out.c1);
        out.c0 = Simd::xor3(high1, in.c1, key0);
        out.c2 = Simd::xor3(high0, in.c3, key1);
        return out;
    }

    template <uint64_t Vectors>
    static uint64_t countGroups(const MonteCarloPiece& piece, uint64_t firstPair, uint64_t groups) {
        if (groups == 0)
            return 0;
        Words keys[kPhiloxRounds][2];
        for (uint32_t i = 0; i < kPhiloxRounds; ++i) {
            keys[i][0] = Simd::broadcastWord(static_cast<uint32_t>(piece.seed) + i * kPhiloxKeyStep0);
            keys[i][1] = Simd::broadcastWord(static_cast<uint32_t>(piece.seed >> 32) + i * kPhiloxKeyStep1);
        }
        const Words zero = Simd::broadcastWord(0);
        const Words high = Simd::broadcastWord(static_cast<uint32_t>(firstPair >> 32));
        Words low = Simd::countingFrom(static_cast<uint32_t>(firstPair));
        Counts risky{};
        for (uint64_t group = 0; group < groups; ++group) {
            Block blocks[Vectors];
            PYRE_UNROLL
            for (Block& block : blocks) {
                block = {low, high, zero, zero};
                low += Simd::broadcastWord(kLanes);
            }
            PYRE_UNROLL
            for (const auto& key : keys) {
                PYRE_UNROLL
                for (Block& block : blocks)
                    block = round(block, key[0], key[1]);
            }
            PYRE_UNROLL
            for (const Block& block : blocks) {
                risky = Simd::countAbove(risky, block.c0, block.c1, piece.bound);
                risky = Simd::countAbove(risky, block.c2, block.c3, piece.bound);
            }
        }
        return Simd::total(risky);
    }
};

} // namespace pyre::cpu
