// The targets that a command measures, and how it times them.
#pragma once

#include "tools/pyre/commands.h"

#include "runtime/api/workbench.h"
#include "runtime/exercise/exercise.h"

namespace pyre {

Workbench& openWorkbench(double threadShare = 1);

struct Measurement {
    std::vector<double> seconds; // one for each repeat; empty if the device failed
    PieceResult result;
    std::string failure;

    double median() const;
};

double medianOf(std::vector<double> values);

class StopWatcher final : public Watcher {
public:
    bool keepGoing(double) override { return stopSignal() == 0; }
};

class Lab {
public:
    // Starts the devices.
    Lab(Console& console, const Scope& scope);

    Console& console;
    const Scope& scope;
    Workbench& workbench;

    // Those in scope.
    std::vector<DeviceReport> usable, unusable;

    // Throws if there is nothing to measure.
    void requireTargets() const;

    // What is known, with only the targets in scope to pick from.
    Placer knowledge() const;

    bool fits(const Work& work) const;

    // These throw Stopped. measure() warms up, and rests afterwards as the scope asks.
    Timing runOnce(size_t target, const Piece& piece);
    Measurement measure(size_t target, Exercise& exercise, int repeats);

    // Warns if a record beside the profile was not saved.
    void noteSaving(bool saved, const char* name) const;

    void reportFailure(const DeviceReport& device, const Work& work, const std::string& failure);
    void noteLoss(const DeviceReport& device) { lostTargets.set(device.target); }
    bool lost(const DeviceReport& device) const { return lostTargets[device.target]; }

private:
    TargetSet lostTargets;
};

// The fields that every event about one measurement begins with.
JsonObject caseFields(const Work& work, const std::string& target);

} // namespace pyre
