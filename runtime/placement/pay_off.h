// From which size a target is worth using, for people to read.
#pragma once

#include "runtime/placement/placer.h"

namespace pyre {

struct PayOff {
    const char* baseline = ""; // one thread for all threads, and the CPU's best for a GPU
    bool compared = false;     // false while the baseline is unknown

    // The least work, among plain shapes up to the largest measured, from which the target stays ahead.
    std::optional<Work> from;
};

// The target has measured this operation, and is not cpu:1.
PayOff payOff(const Placer& placer, size_t target, Op op);

// The same against the best of any rivals.
PayOff payOff(const Rates& rates, std::span<const Target> rivals, const char* baseline, Op op);

} // namespace pyre
