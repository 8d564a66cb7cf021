#pragma once

#include <chrono>

namespace base {

// On a clock that never jumps, and does not count the time for which the machine sleeps.
inline double clockSeconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace base
