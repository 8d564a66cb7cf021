// The machine that is simulated. docs/internals/cuda.md describes each setting.
#pragma once

#include <cstdint>
#include <string>

namespace sim {

struct Settings {
    uint64_t devices = 1;
    uint64_t firstCard = 0; // those before it are out of reach, as under a cgroup
    uint64_t capability = 90;
    uint64_t multiprocessors = 2;
    bool timed = false;
    uint64_t memory = uint64_t{64} << 20;
    uint64_t kilohertz = 100'000;
    uint64_t driver = 0; // as cuDriverGetVersion gives it; 0 is the toolkit's own
    uint64_t startMs = 0;
    uint64_t watchdog = 1'000'000'000; // warp instructions in a launch

    uint64_t capturing = 0; // nonzero: some other thread captures a graph all the time

    uint64_t fail = 0;    // the call that fails, counted from 1
    std::string failIn;   // count only calls of this function
    uint64_t lasting = 0; // nonzero: so does every later one

    bool newestFirst = false;
    bool unfusedFma = false;
    bool reversedTensor = false;

    std::string report;

    bool hasFastDoubles() const { return capability == 80 || capability == 90 || capability == 100; }
};

// Reads "name=value,name=value". Throws std::invalid_argument.
Settings parseSettings(const std::string& text);

} // namespace sim
