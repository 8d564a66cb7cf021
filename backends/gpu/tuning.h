// What a device has learned of one kernel: the room and fuel that its samples need, and how much fuel the
// device burns in a second. From those follows a size of launch that stays short even if no sample ends.
#pragma once

#include "backends/gpu/shape.h"

namespace pyre::gpu {

// A device's speed, as far as it is known before any launch.
struct Speed {
    uint64_t width = 1;       // samples that run at once; fewer take about as long
    double fuelPerSecond = 0; // a low estimate
};

// What one launch allows each of its samples.
struct Quota {
    uint64_t steps = 1; // of Mode::Iterate
    uint64_t fuelPerStep = 0;
    uint64_t fuel = 0;
    uint64_t room = 0;
};

class Tuning {
public:
    Tuning(const Shape& shape, Speed speed);

    uint64_t width() const { return speed.width; }
    // So many samples keep the device busy while threads wait for their operands.
    uint64_t fullLoad() const { return 8 * speed.width; }

    // For up to `count` samples that have `steps` to go.
    Quota quotaFor(uint64_t count, uint64_t steps) const;
    uint64_t samplesAtOnce(const Quota& quota) const;

    // Raises the quota for samples that stopped for this reason. False if it cannot be raised.
    bool raiseQuota(uint32_t stop, const Quota& quota);
    // Forgets the fuel and room that were granted since `earlier`, to samples that they did not help.
    void revertQuota(const Tuning& earlier);
    // Launches grow after one that succeeded, and start small again after one that must be repeated.
    void widen(uint64_t count);
    void narrow();
    // Launches go one at a time while they are likely to be repeated.
    bool probing() const { return !proven; }

    // The fuel of the whole device, for a launch whose samples burnt so much in their loops.
    double workOf(uint64_t count, double meanFuel) const;
    // Up to `transferSeconds` of the time may have gone to the bus.
    void learn(double work, double seconds, double transferSeconds);

private:
    uint64_t mostFuel() const;

    Speed speed;
    uint64_t straightCost, loopsCost;
    uint64_t fuelPerStep;
    uint64_t mostSteps = UINT64_MAX;
    uint64_t room;
    uint64_t mostSamples; // the most samples in a launch
    bool proven = false;
};

} // namespace pyre::gpu
