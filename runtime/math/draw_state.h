// Where a sequence of random draws stands. docs/internals/math.md gives its counters.
#pragma once

#include <cstdint>

namespace pyre {

constexpr uint64_t kStreamCount = uint64_t{1} << 20;

// Under Sobol sampling, sample i is point i / kScramblings of scrambling i % kScramblings.
constexpr uint64_t kScramblings = 32;

struct DrawState {
    uint64_t seed = 0;
    uint64_t sample = 0;
    uint64_t stream = 0;
    uint64_t drawn = 0;
    uint64_t spare = 0; // a Philox block serves two draws
    bool hasSpare = false;
    bool inModel = false;
    bool isSobol = false;
};

} // namespace pyre
