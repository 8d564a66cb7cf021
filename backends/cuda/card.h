// What the driver tells about a card before any context exists.
#pragma once

#include "backends/cuda/driver.h"
#include "runtime/backend/backend.h"

namespace pyre::cuda {

struct Card {
    CUdevice handle = 0;
    DeviceInfo info;
    int capability = 0; // 75 for 7.5
    std::string capabilityText;
    int driverVersion = 0; // 12040 for CUDA 12.4
    unsigned multiprocessors = 1;
    uint64_t cyclesPerSecond = 0;
    bool fastDoubles = false; // a data-centre card; the others run doubles at 1/32 of floats or less

    // The cycles that all multiprocessors together may spend on one launch: 10 ms of them. That leaves a
    // wide margin to a watchdog, and lets the queue run empty soon after a cancellation.
    uint64_t cyclesPerLaunch() const { return cyclesPerSecond / 100 * multiprocessors; }
};

// A card that cannot be examined or used says why in info.unusable.
Card examineCard(int ordinal);

} // namespace pyre::cuda
