#include "tools/pyre/lab.h"

#include "runtime/devices/host.h"
#include "runtime/support/text.h"

#include <cmath>
#include <stdexcept>

namespace pyre {

namespace {

// A run shorter than this is repeated, since cold caches and sleeping threads would be most of it.
constexpr double kSteadySeconds = 0.004;
constexpr int kMostRunsForASample = 7;

} // namespace

Workbench& openWorkbench(double threadShare) {
    Workbench* workbench = pyre_private_workbench(PYRE_VERSION, threadShare);
    if (!workbench)
        throw std::runtime_error(pyre_error_message());
    return *workbench;
}

double medianOf(std::vector<double> values) {
    if (values.empty())
        return 0;
    // The lower of two middles: chance makes a run slow, never fast.
    const auto middle = values.begin() + static_cast<ptrdiff_t>((values.size() - 1) / 2);
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

double Measurement::median() const {
    return medianOf(seconds);
}

JsonObject caseFields(const Work& work, const std::string& target) {
    return JsonObject().string("op", nameOf(work.op)).string("shape", work.shape()).string("target", target);
}

Lab::Lab(Console& console, const Scope& scope)
    : console(console), scope(scope), workbench(openWorkbench(scope.cpuLoad / 100.0)) {
    catchStopSignals();
    console.progress("starting the devices", 0);
    for (const DeviceReport& device : workbench.devices()) {
        if (scope.targets.allows(device.id))
            (device.usable ? usable : unusable).push_back(device);
    }
}

void Lab::requireTargets() const {
    if (!usable.empty())
        return;
    std::vector<std::string> reasons;
    for (const DeviceReport& device : unusable) {
        if (device.reason != kLeftOut || scope.targets.names(device.id))
            reasons.push_back(text("{}: {}", device.id, device.reason));
    }
    throw std::runtime_error(
        text("no target is usable ({})", reasons.empty() ? "there is no such device" : join(reasons, "; ")));
}

Placer Lab::knowledge() const {
    Placer placer = workbench.knowledge();
    for (Target& target : placer.targets) {
        if (!scope.targets.allows(target.id))
            target.readiness = Readiness::Out;
    }
    return placer;
}

bool Lab::fits(const Work& work) const {
    return work.units() <= std::ldexp(1, scope.maxWork) && Exercise::bytesFor(work) <= scope.maxMemory * 1e6;
}

Timing Lab::runOnce(size_t target, const Piece& piece) {
    StopWatcher watcher;
    Timing timing = workbench.run(target, piece, &watcher);
    lostTargets[target] = lostTargets[target] || timing.result.status == PieceStatus::DeviceLost;
    stopIfAsked();
    return timing;
}

Measurement Lab::measure(size_t target, Exercise& exercise, int repeats) {
    const Piece piece = exercise.prepare();
    const int load = target <= kAllThreads ? scope.cpuLoad : scope.gpuLoad;
    Measurement measurement;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        std::vector<double> runs;
        double spent = 0;
        while (spent < kSteadySeconds * (repeat == 0 ? 2 : 1) && runs.size() < kMostRunsForASample) {
            const Timing timing = runOnce(target, piece);
            if (!timing.failure.empty())
                return {{}, timing.result, timing.failure};
            measurement.result = timing.result;
            runs.push_back(timing.seconds);
            spent += timing.seconds;
        }
        measurement.seconds.push_back(medianOf(runs));
        rest(spent * (100 - load) / load);
    }
    rest(scope.pause / 1000.0);
    return measurement;
}

void Lab::noteSaving(bool saved, const char* name) const {
    if (!saved && workbench.store().enabled())
        console.warning(text("cannot save {}", workbench.store().beside(name)));
}

void Lab::reportFailure(const DeviceReport& device, const Work& work, const std::string& failure) {
    console.result("failure", caseFields(work, device.id).string("reason", failure),
                   text("{} {}: {} {}", nameOf(work.op), work.shape(), device.id, failure));
}

} // namespace pyre
