#include "backends/gpu/tuning.h"

#include "backends/gpu/layout.h"

#include <algorithm>

namespace pyre::gpu {
namespace {

// How long a launch may take if every sample burns all its fuel. Samples that need more than the longer time,
// even in the narrowest launch, are left to the CPU.
constexpr double kUsualSeconds = 0.03;
constexpr double kLongestSeconds = 0.1;

// No thread of any GPU burns much more in the longest launch, however idle the others are.
constexpr uint64_t kMostFuel = uint64_t{1} << 24;

// Filling a longer array would take more fuel than that.
constexpr uint64_t kMostRoom = uint64_t{1} << 20;

constexpr uint64_t kRoomGrowth = 4;
constexpr uint64_t kFuelGrowth = 4;
constexpr uint64_t kMostGrowth = 8;
constexpr uint64_t kMostSamples = uint64_t{1} << 22;

} // namespace

Tuning::Tuning(const Shape& shape, Speed speed)
    : speed(speed), straightCost(shape.straightCost), loopsCost(shape.loopsCost),
      fuelPerStep(std::min(shape.loopsCost, kMostFuel)),
      room(shape.roomArrays == 0 ? ir::kMaxRoom : ir::kLeastRoom), mostSamples(speed.width) {}

uint64_t Tuning::mostFuel() const {
    const double fitting = speed.fuelPerSecond * kLongestSeconds / static_cast<double>(speed.width);
    return std::bit_floor(static_cast<uint64_t>(std::min<double>(fitting, kMostFuel)));
}

Quota Tuning::quotaFor(uint64_t count, uint64_t steps) const {
    const uint64_t load = std::clamp(std::min(count, mostSamples), speed.width, fullLoad());
    const double share = speed.fuelPerSecond * kUsualSeconds / static_cast<double>(load);
    const uint64_t fitting =
        static_cast<uint64_t>(std::min<double>(share, kMostFuel)) / std::max<uint64_t>(fuelPerStep, 1);
    steps = std::min({steps, mostSteps, std::max<uint64_t>(fitting, 1)});
    // Each loop is entered once more, to find that it is done.
    return {steps, fuelPerStep, fuelPerStep * steps + std::min(loopsCost, kMostFuel), room};
}

uint64_t Tuning::samplesAtOnce(const Quota& quota) const {
    const double fitting =
        speed.fuelPerSecond * kUsualSeconds / static_cast<double>(straightCost + quota.fuel);
    // The steps were chosen for a full load, which rounding must not split.
    const uint64_t least =
        quota.steps > 1 && fitting * 2 >= static_cast<double>(fullLoad()) ? fullLoad() : speed.width;
    return std::min(mostSamples,
                    std::max(static_cast<uint64_t>(std::min<double>(fitting, kMostSamples)), least));
}

bool Tuning::raiseQuota(uint32_t stop, const Quota& quota) {
    if (stop >= kOutgrown) {
        const uint64_t wanted = stop - kOutgrown;
        if (wanted > kMostRoom)
            return false;
        room = std::max({room, std::bit_ceil(wanted), std::min(quota.room * kRoomGrowth, kMostRoom)});
        return true;
    }
    if (stop == kOutOfFuel) {
        fuelPerStep = std::max(fuelPerStep, std::min(quota.fuelPerStep * kFuelGrowth, mostFuel()));
        if (fuelPerStep > quota.fuelPerStep)
            return true;
    }
    if ((stop != kOutOfFuel && stop != kCut) || quota.steps <= 1)
        return false;
    mostSteps = std::min(mostSteps, quota.steps / 2);
    return true;
}

void Tuning::revertQuota(const Tuning& earlier) {
    room = earlier.room;
    fuelPerStep = earlier.fuelPerStep;
    mostSteps = earlier.mostSteps;
}

void Tuning::widen(uint64_t count) {
    mostSamples = std::max(mostSamples, std::min(count * kMostGrowth, kMostSamples));
    proven = true;
}

void Tuning::narrow() {
    mostSamples = speed.width;
    proven = false;
}

double Tuning::workOf(uint64_t count, double meanFuel) const {
    return static_cast<double>(std::max(count, speed.width)) * (static_cast<double>(straightCost) + meanFuel);
}

// A short launch is mostly overhead, so it can only raise the rate. A long one may have waited for a
// compiler or for another program, so it can at most halve the rate.
void Tuning::learn(double work, double seconds, double transferSeconds) {
    double& rate = speed.fuelPerSecond;
    const double seen = work / std::max(seconds, 1e-6);
    if (seen > rate)
        rate = std::min(seen, rate * kMostGrowth);
    else if (seconds - transferSeconds > kLongestSeconds)
        rate = std::max(seen, rate / 2);
}

} // namespace pyre::gpu
