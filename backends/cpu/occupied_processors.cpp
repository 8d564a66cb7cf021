#include "backends/cpu/occupied_processors.h"

#include <sched.h>

namespace pyre::cpu {

bool OccupiedProcessors::claim(int processor) {
    const uint64_t bit = uint64_t{1} << processor % 64;
    return (taken[processor / 64].fetch_or(bit, std::memory_order_relaxed) & bit) == 0;
}

void OccupiedProcessors::moveToFreeOne() {
    static_assert(kMostProcessors <= CPU_SETSIZE);
    const int current = sched_getcpu();
    cpu_set_t allowed;
    if (current < 0 || current >= kMostProcessors || claim(current) ||
        sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t vacant = allowed;
    for (int processor = 0; processor < kMostProcessors; ++processor) {
        if (taken[processor / 64].load(std::memory_order_relaxed) >> processor % 64 & 1)
            CPU_CLR(processor, &vacant);
    }
    if (CPU_COUNT(&vacant) == 0 || sched_setaffinity(0, sizeof vacant, &vacant) != 0)
        return;
    if (const int moved = sched_getcpu(); moved >= 0)
        claim(moved);
    sched_setaffinity(0, sizeof allowed, &allowed);
}

} // namespace pyre::cpu
