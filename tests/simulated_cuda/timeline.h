// When a real card would have done its work. It has a copy engine each way, and gives each block to the
// multiprocessor that is free first. The host takes no time, except where it waits.
#pragma once

#include "tests/simulated_cuda/control.h"

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace sim {

class Timeline {
public:
    enum class Unit { None, Upload, Download, Multiprocessors, Host };

    // Steps are numbered from 1. Nothing is kept unless it is `recording`.
    explicit Timeline(bool recording) : recording(recording) {}

    size_t add(uint64_t stream, Unit unit, double seconds = 0, size_t after = 0);
    size_t latestIn(uint64_t stream) { return latest[stream]; }
    // Known only once the launch has run.
    void setBlocks(size_t step, uint64_t blocks, double secondsEach);

    Timing replay(uint64_t multiprocessors) const;

private:
    struct Step {
        Unit unit = Unit::None;
        double seconds = 0;
        uint64_t blocks = 0;
        size_t previous = 0, after = 0;
    };

    bool recording;
    std::vector<Step> steps{1};
    std::map<uint64_t, size_t> latest;
};

} // namespace sim
