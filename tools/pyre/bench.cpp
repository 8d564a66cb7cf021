#include "tools/pyre/lab.h"

#include "runtime/support/text.h"

namespace pyre {

namespace {

constexpr int kRepeats = 3;

// Of each answer, so much work is compared with the reference before its time counts.
constexpr double kCheckedUnits = 1 << 23;

std::vector<Work> ladderFor(Op op) {
    std::vector<Work> sizes;
    sizes.reserve(6);
    for (int rung = 0; rung < 6; ++rung) {
        const uint64_t side = uint64_t{128} << rung;
        sizes.push_back(op == Op::Matmul  ? Work::matmul(side, side, side)
                        : op == Op::Chaos ? Work::chaos(uint64_t{1} << (14 + 2 * rung), kChaosSettlingSteps)
                                          : Work::monteCarlo(uint64_t{1} << (18 + 3 * rung)));
    }
    return sizes;
}

// Returns the time, or nothing if the run failed or its answer was wrong.
std::optional<double> benchOne(Lab& lab, Exercise& exercise, const DeviceReport& device) {
    const Work& work = exercise.work();
    const Measurement measured = lab.measure(device.target, exercise, kRepeats);
    if (!measured.failure.empty()) {
        lab.reportFailure(device, work, measured.failure);
        return std::nullopt;
    }
    if (const std::string wrong = exercise.mismatch(measured.result, reference, kCheckedUnits);
        !wrong.empty()) {
        lab.reportFailure(device, work, "gave a wrong answer: " + wrong);
        return std::nullopt;
    }
    const double seconds = measured.median();
    const double done = work.units() * executedShare(work, measured.result);
    JsonObject fields = caseFields(work, device.id).number("work", done).number("seconds", seconds);
    if (work.op == Op::Matmul)
        fields.number("gflops", 2 * done / seconds / 1e9);
    else
        fields.number("items_per_second", work.items() / seconds);
    std::string rate = rateText(work.op, done, seconds);
    if (work.op == Op::Chaos) {
        fields.number("steps_per_second", done / seconds);
        rate += text(" really taken, {} elements/s", magnitudeText(work.items() / seconds));
    }
    lab.console.result("bench", fields,
                       text("{:6} {:15} {:9} {:>8}  {}", nameOf(work.op), work.shape(), device.id,
                            durationText(seconds), rate));
    return seconds;
}

} // namespace

int bench(Console& console, const Scope& scope) {
    Lab lab(console, scope);
    lab.requireTargets();
    for (const DeviceReport& device : lab.usable) {
        console.result("target", JsonObject().string("target", device.id).string("name", device.name),
                       text("{}: {}{}", device.id, device.name,
                            device.target >= kFirstGpu ? " (times include transfers)" : ""));
    }
    bool failed = false;
    double stepsDone = 0;
    for (const Op op : scope.ops) {
        const std::vector<Work> ladder = ladderFor(op);
        std::vector<DeviceReport> climbing = lab.usable;
        for (const Work& work : ladder) {
            const double progress = stepsDone++ / static_cast<double>(ladder.size() * scope.ops.size());
            const bool first = &work == ladder.data();
            if (climbing.empty() || (!first && !lab.fits(work)))
                continue;
            Exercise exercise = Exercise::of(work);
            std::erase_if(climbing, [&](const DeviceReport& device) {
                if (lab.lost(device))
                    return true;
                console.progress(text("{} {} on {}", nameOf(op), work.shape(), device.id), progress);
                const std::optional<double> seconds = benchOne(lab, exercise, device);
                failed |= !seconds;
                return !seconds || *seconds * 4 > scope.maxProbe;
            });
        }
    }
    return failed ? 1 : 0;
}

} // namespace pyre
