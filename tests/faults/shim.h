// What the shim tells the bench, through a file that both map.
#pragma once

#include <atomic>
#include <cstdint>

namespace faults {

struct Tally {
    std::atomic<uint64_t> calls; // that could have been failed

    // At the exit, if the program reached it.
    uint64_t inspected;
    uint64_t descriptors;
    uint64_t lostBlocks; // that our code allocated, and that nothing points to
    uint64_t firstLost;  // the number of its allocation
};

} // namespace faults
