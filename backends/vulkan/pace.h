#pragma once

#include <algorithm>
#include <cstdint>

namespace pyre::vulkan {

// Learns how much of a pipeline's work fits one submission, since a display driver resets a device that
// stays busy for two seconds. Work is counted in units of about one multiply-add.
class Pace {
public:
    uint64_t groupsAtOnce(double workPerGroup) const {
        return static_cast<uint64_t>(std::max(kLeastGroups, allowed / workPerGroup));
    }

    // `seconds` ran from the submission until its end was noticed, so it errs on the long side.
    void learn(double work, double seconds) {
        const double fitting = work * kTargetSeconds / std::max(seconds, kTargetSeconds / kMostGrowth);
        allowed = seconds > kTargetSeconds ? std::min(allowed, fitting) : std::max(allowed, fitting);
    }

private:
    static constexpr double kTargetSeconds = 0.06;
    static constexpr double kMostGrowth = 8;
    static constexpr double kLeastGroups = 4;

    double allowed = 1 << 25;
};

} // namespace pyre::vulkan
