#pragma once

#include <chrono>

namespace ash {

// On a clock that never jumps.
inline double secondsNow() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace ash
