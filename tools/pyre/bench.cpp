#include "tools/pyre/kernel_lab.h"

#include "runtime/support/text.h"

namespace pyre {

namespace {

constexpr int kRepeats = 3;

// Of each answer, so much work is compared with the reference before its time counts.
constexpr double kCheckedUnits = 1 << 23;

constexpr uint64_t kFirstModelSamples = 256;
constexpr uint64_t kModelGrowth = 8;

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
    if (const std::string wrong = exercise.mismatch(measured.result, kCheckedUnits); !wrong.empty()) {
        lab.reportFailure(device, work, "gave a wrong answer: " + wrong);
        return std::nullopt;
    }
    const double seconds = measured.median();
    const double done = work.units() * work.executedShare(measured.result);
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

// What is wrong with a run of typicalModel(), beyond what its first samples show: on average it loses
// nothing.
std::string implausibility(const KernelPiece& piece, const KernelResult& result) {
    if (result.status != PieceStatus::Done || !result.leftovers.empty() || result.nodes.size() != 1 ||
        result.nodes[0].tallies[0].count != piece.count)
        return "it left samples unfinished";
    const Tally& tally = result.nodes[0].tallies[0];
    return std::abs(tally.sum) < 7 * std::sqrt(tally.spread)
               ? ""
               : text("the mean is {}, not about 0", tally.sum / static_cast<double>(tally.count));
}

// Returns false if a run failed or its answer was wrong.
bool benchKernel(Lab& lab, KernelLab& kernels, const KernelTarget& target) {
    const DeviceReport& device = *target.report;
    const KernelExercise model = typicalModel(kFirstModelSamples);
    Work work = Work::kernel(kFirstModelSamples, 1);
    if (!target.unit.generator.plugin) {
        lab.console.result("skipped",
                           caseFields(work, device.id).string("reason", target.unit.generator.absence),
                           text("kernel is skipped on {}: {}", device.id, target.unit.generator.absence));
        return true;
    }
    KernelChecker checker(model);
    std::string wrong = kernels.prepare(target, model);
    if (wrong.empty())
        wrong = kernels.mismatch(target, checker);
    while (wrong.empty()) {
        lab.console.progress(text("kernel {} on {}", work.shape(), device.id), 1);
        const KernelPiece piece{nullptr, model.arguments(), 0, work.rows};
        std::vector<double> times;
        while (times.size() < kRepeats && wrong.empty()) {
            kernels.runSeconds = 0;
            wrong = implausibility(piece, kernels.run(target, piece));
            times.push_back(kernels.runSeconds);
        }
        if (!wrong.empty())
            break;
        const double seconds = medianOf(times);
        lab.console.result("bench",
                           caseFields(work, device.id)
                               .number("work", work.units())
                               .number("seconds", seconds)
                               .number("items_per_second", work.items() / seconds)
                               .number("compile_seconds", kernels.compileSeconds),
                           text("{:6} {:15} {:9} {:>8}  {} of 252 days, compiled in {}", nameOf(work.op),
                                work.shape(), device.id, durationText(seconds),
                                rateText(work.op, work.units(), seconds),
                                durationText(kernels.compileSeconds)));
        work.rows *= kModelGrowth;
        if (!lab.fits(work) || seconds * kModelGrowth > lab.scope.maxProbe)
            return true;
    }
    lab.reportFailure(device, work, "gave no right answer: " + wrong);
    return false;
}

} // namespace

int bench(Console& console, const Scope& scope) {
    Lab lab(console, scope);
    lab.requireTargets();
    for (const DeviceReport& device : lab.usable) {
        console.result(
            "target", JsonObject().string("target", device.id).string("name", device.name),
            text("{}: {}{}", device.id, device.name, !device.isCpu() ? " (times include transfers)" : ""));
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
    if (scope.kernels) {
        KernelLab kernels(lab, false);
        for (const KernelTarget& target : kernels.targets)
            failed |= !lab.lost(*target.report) && !benchKernel(lab, kernels, target);
    }
    return failed ? 1 : 0;
}

} // namespace pyre
