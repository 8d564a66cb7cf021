#pragma once

#include "runtime/math/philox.h"
#include "runtime/operations/operation.h"

namespace pyre {

// Counts the samples from `first` up to `first + count`, of which either may be odd, whose two random words
// have a product above `bound`.
struct MonteCarloPiece {
    static constexpr Operation kOperation{.name = "mc", .mostDepth = 1, .runsOnGpus = true};

    uint64_t first = 0;
    uint64_t count = 0;
    uint64_t bound = 0;
    uint64_t seed = 0;

    Grid grid() const { return {count}; }
    MonteCarloPiece part(const Region& at) const { return {first + at.row, at.rows, bound, seed}; }

    static Operands operands() { return {}; }
    MonteCarloPiece with(const Operands&) const { return *this; }

    PieceResult reference() const {
        PieceResult result;
        for (uint64_t i = 0; i < count; ++i) {
            const uint64_t sample = first + i;
            const uint64_t pair = sample / 2;
            const PhiloxBlock words =
                philox({static_cast<uint32_t>(pair), static_cast<uint32_t>(pair >> 32), 0, 0}, seed);
            const size_t word = sample % 2 * 2;
            result.risky += uint64_t{words[word]} * words[word + 1] > bound;
        }
        return result;
    }
};

} // namespace pyre
