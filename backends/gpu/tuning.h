// What a device has learned of one kernel: the room and fuel that its samples need, and how much fuel the
// device burns in a second. From those follows a size of launch that stays short even if no sample ends.
#pragma once

#include "backends/gpu/shape.h"

namespace pyre::gpu {

// A device's speed, as far as it is known before any launch.
struct Strength {
    uint64_t width = 1;       // fewer samples than this take about as long
    double fuelPerSecond = 0; // on the low side
};

// What one launch allows each of its samples.
struct Ration {
    uint64_t steps = 1; // of Mode::Iterate
    uint64_t fuelPerStep = 0;
    uint64_t fuel = 0;
    uint64_t room = 0;
};

class Tuning {
public:
    Tuning(const Shape& shape, Strength strength);

    uint64_t width() const { return strength.width; }
    // So many samples keep the device busy while threads wait for their operands.
    uint64_t fullLoad() const { return 8 * strength.width; }

    // For up to `count` samples that have `steps` to go.
    Ration rationFor(uint64_t count, uint64_t steps) const;
    uint64_t samplesAtOnce(const Ration& ration) const;

    // Whether samples that stopped for this reason will get more the next time.
    bool relieve(uint32_t stop, const Ration& ration);
    // Forgets the fuel that was granted since `earlier`, to samples that it did not help.
    void takeBack(const Tuning& earlier);
    // After a launch that is not to be repeated, or one that is.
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

    Strength strength;
    uint64_t straightCost, loopsCost;
    uint64_t fuelPerStep;
    uint64_t mostSteps = UINT64_MAX;
    uint64_t room;
    uint64_t reach; // the most samples in a launch
    bool proven = false;
};

} // namespace pyre::gpu
