#pragma once

#include <ctime>

namespace base {

// On a clock that never jumps, and does not count the time for which the machine sleeps.
inline double clockSeconds() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

} // namespace base
