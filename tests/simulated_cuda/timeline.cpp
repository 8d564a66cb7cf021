#include "tests/simulated_cuda/timeline.h"

#include <algorithm>
#include <utility>

namespace sim {

size_t Timeline::add(uint64_t stream, Unit unit, double seconds, size_t after) {
    if (!recording)
        return 0;
    const size_t previous = unit == Unit::Host ? 0 : std::exchange(latest[stream], steps.size());
    steps.push_back({unit, seconds, 0, previous, after});
    return steps.size() - 1;
}

void Timeline::setBlocks(size_t step, uint64_t blocks, double secondsEach) {
    if (recording) {
        steps[step].blocks = blocks;
        steps[step].seconds = secondsEach;
    }
}

Timing Timeline::replay(uint64_t multiprocessors) const {
    Timing timing;
    std::vector<double> ends(steps.size()), freeAt(multiprocessors);
    std::map<Unit, double> engineFreeAt;
    double host = 0;
    uint64_t launches = 0, occupied = 0;
    for (size_t index = 1; index < steps.size(); ++index) {
        const Step& step = steps[index];
        const double ready = std::max({host, ends[step.previous], ends[step.after]});
        ends[index] = ready;
        if (step.unit == Unit::Host) {
            host = ready;
        } else if (step.unit == Unit::Multiprocessors) {
            for (uint64_t block = 0; block < step.blocks; ++block) {
                double& first = *std::ranges::min_element(freeAt);
                first = std::max(first, ready) + step.seconds;
                ends[index] = std::max(ends[index], first);
            }
            timing.computing += step.seconds * static_cast<double>(step.blocks) / multiprocessors;
            ++launches;
            occupied += std::min(step.blocks, multiprocessors);
        } else if (step.unit != Unit::None) {
            ends[index] = engineFreeAt[step.unit] = std::max(ready, engineFreeAt[step.unit]) + step.seconds;
            (step.unit == Unit::Upload ? timing.uploading : timing.downloading) += step.seconds;
        }
        timing.seconds = std::max(timing.seconds, ends[index]);
    }
    timing.filled = launches == 0 ? 0 : static_cast<double>(occupied) / (launches * multiprocessors);
    return timing;
}

} // namespace sim
