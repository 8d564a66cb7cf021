// How much of a pipeline's work fits one submission, since a display driver resets a device that stays busy
// for two seconds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace pyre::vulkan {

// Bounds on the seconds for which a submission had the device.
struct Duration {
    double least = 0, most = 0;
};

// Submissions run in order, so each begins when it is sent or when the one before ends. The host knows that
// end only if it was waiting.
class Stopwatch {
public:
    Duration retire(double sent, double now, bool waited) {
        const double noticed = std::exchange(lastNoticed, now);
        const double ended = std::exchange(lastSeenEnding, waited ? now : lastSeenEnding);
        return {waited ? now - std::max(sent, noticed) : 0, now - std::max(sent, ended)};
    }

private:
    double lastNoticed = 0, lastSeenEnding = 0;
};

// Work is counted in units of about one multiply-add.
class Pace {
public:
    // Fewer groups than `width` take as long as that many, so no submission is cut narrower.
    explicit Pace(uint64_t width) : width(width) {}

    uint64_t groupsAtOnce(double workPerGroup) const {
        const auto waves = static_cast<uint64_t>(allowed / workPerGroup) / width;
        return std::max<uint64_t>(waves, 1) * width;
    }

    void learn(uint64_t groups, double workPerGroup, Duration took) {
        const double work = static_cast<double>(std::max(groups, width)) * workPerGroup;
        if (took.least > kTargetSeconds)
            allowed = std::min(allowed, work * kTargetSeconds / took.least);
        else if (took.most < kTargetSeconds)
            allowed = std::max(allowed, work * std::min(kTargetSeconds / took.most, kMostGrowth));
    }

private:
    static constexpr double kTargetSeconds = 0.06;
    static constexpr double kMostGrowth = 8;

    uint64_t width;
    double allowed = 1 << 25;
};

} // namespace pyre::vulkan
