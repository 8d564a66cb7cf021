// What the simulated driver exports beside the driver API, for a test in the same process.
#pragma once

#include <cstdint>

namespace sim {

// Of the first card, on a virtual clock, if the settings give it a shape.
struct Timing {
    double seconds = 0;
    double computing = 0, uploading = 0, downloading = 0; // what each would take alone, on the whole card
    double filled = 0; // the share of the multiprocessors that a launch has blocks for, on average
};

struct Report {
    Timing timing;
    uint64_t calls = 0;
    uint64_t injected = 0;   // calls that were made to fail
    uint64_t violations = 0; // each was also printed
    uint64_t alive = 0;      // contexts, modules, streams, events and allocations
    uint64_t modules = 0;    // among those
    uint64_t abandoned = 0;  // those that only the end of their context released
    uint64_t launches = 0;
    uint64_t longestLaunch = 0; // in warp instructions
    uint64_t bytesUploaded = 0;
    uint64_t peakBytes = 0;                 // of device memory
    uint64_t busyStreams = 0;               // the most that held work at once
    uint64_t fewestProcessors = UINT32_MAX; // that a thread which launched could run on
    char firstInjected[40] = {};
    char latestViolation[400] = {};
};

} // namespace sim

extern "C" {
// Starts afresh, as a new process would with these settings in PYRE_SIMULATED_CUDA.
[[gnu::visibility("default")]] void simulated_cuda_reset(const char* settings);
[[gnu::visibility("default")]] void simulated_cuda_report(sim::Report* report);
}
