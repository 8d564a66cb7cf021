// Gathers a piece's result from ranges of samples that are settled in any order.
#pragma once

#include "runtime/backend/result_builder.h"

#include <map>

namespace pyre::gpu {

class Collector {
public:
    explicit Collector(const KernelPiece& piece);

    // `part` holds the range's nodes or its leftover, if it has any.
    void settle(uint64_t first, uint64_t count, KernelResult part = {});
    void leave(const Leftover& leftover);

    // No range may lie on both sides of `sample`.
    void abandonFrom(uint64_t sample) { abandonedFrom = std::min(abandonedFrom, sample); }
    bool wants(uint64_t sample) const { return sample < abandonedFrom; }

    // Whether the list of leftovers is full.
    bool full() const { return leftovers >= ResultBuilder::kMostLeftovers - 1 || handOvers >= mostHandOvers; }
    uint64_t samplesTooLong() const { return tooLong; }

    KernelResult close();

private:
    struct Part {
        uint64_t count;
        KernelResult result;
    };

    ResultBuilder builder; // of the samples before `settledUpTo`
    const size_t mostHandOvers;
    std::map<uint64_t, Part> early;
    uint64_t settledUpTo, abandonedFrom, end;
    uint64_t tooLong = 0, leftovers = 0, handOvers = 0;
};

} // namespace pyre::gpu
