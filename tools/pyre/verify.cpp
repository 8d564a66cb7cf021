// The conformance matrix: each operation, target and edge size against the plain reference.
#include "tools/pyre/kernel_lab.h"
#include "tools/pyre/site.h"

#include "runtime/exercise/derivative_kernels.h"
#include "runtime/support/text.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fcntl.h>
#include <functional>
#include <iterator>
#include <stdexcept>
#include <unistd.h>

namespace pyre {

namespace {

constexpr uint64_t kRandomKernels = 12;
constexpr const char* kLostEarlier = "the device was lost earlier";
constexpr const char* kSlowInSoftware = "a GPU in software takes long to compile it; --case runs it";

// Made only when its turn comes, so that one case's memory does not count towards another's peak.
struct Case {
    Work work;
    std::function<Exercise()> make;
};

std::vector<Case> allCases() {
    std::vector<Case> cases;
    const auto matmul = [&](uint64_t m, uint64_t k, uint64_t n, Values values = Values::Plain) {
        const bool rowTables = cases.size() % 2 == 1;
        cases.push_back(
            {Work::matmul(m, k, n), [=] { return Exercise::matmul(m, k, n, values, rowTables); }});
    };
    constexpr uint64_t kSides[] = {1, 2, 7, 15, 16, 17, 63, 64, 65, 100, 129, 511, 513};
    constexpr size_t kCount = std::size(kSides);
    for (const uint64_t side : kSides)
        matmul(side, side, side);
    for (size_t index = 0; index < kCount; ++index) // each size in each position
        matmul(kSides[index], kSides[(5 * index + 12) % kCount], kSides[(8 * index + 7) % kCount]);
    matmul(1, 513, 1);
    matmul(1, 511, 513);
    matmul(513, 511, 1);
    matmul(513, 1, 511);
    for (const Values values : {Values::Tiny, Values::Wild}) {
        matmul(17, 3, 15, values);
        matmul(65, 17, 129, values);
    }

    const auto chaos = [&](uint64_t count, uint64_t iterations, Values values, bool inPlace) {
        cases.push_back({Work::chaos(count, iterations),
                         [=] { return Exercise::chaos(count, iterations, values, inPlace); }});
    };
    // Few steps show every rounding; after many, all elements have reached the same fixed point.
    for (const uint64_t count : {1, 3, 1023, 1024, 1025, 262143, 262145, 1000003})
        chaos(count, 3, Values::Plain, count % 4 == 1);
    for (const uint64_t iterations : {1, 7, 20, 1000000})
        chaos(1025, iterations, Values::Wild, iterations == 7);
    chaos(262145, 100, Values::Plain, false);

    const auto monteCarlo = [&](uint64_t first, uint64_t count, double threshold) {
        cases.push_back({Work::monteCarlo(count),
                         [=] { return Exercise::monteCarlo(first, count, threshold, 0x9E3779B97F4A7C15); }});
    };
    for (const uint64_t count : {1, 3, 1023, 1024, 1025, 262143, 262145, 1000003})
        monteCarlo(0, count, 0.1);
    for (const double threshold : {0.0, 0.75, 0.999})
        monteCarlo(1, 262144, threshold);
    for (const int power : {32, 33, 52})
        monteCarlo((uint64_t{1} << power) - 50001, 100003, 0.25);
    return cases;
}

void resetPeakMemory() {
    const int file = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return; // the peak is then that of the whole run so far
    [[maybe_unused]] const ssize_t written = write(file, "5", 1);
    close(file);
}

uint64_t peakMemoryBytes() {
    const std::string status = base::readFile("/proc/self/status", 16384).value_or("");
    const size_t label = status.find("VmHWM:");
    return label == std::string::npos ? 0 : std::strtoull(&status[label + 6], nullptr, 10) * 1024;
}

class Verification {
public:
    Verification(Console& console, const Scope& scope, const VerifyOptions& options)
        : lab(console, scope), options(options) {
        if (options.page.empty())
            return;
        // Now, so that what is lacking shows before the long part.
        site.emplace("pyre verify --html");
        page.emplace(options.page);
    }

    int run() {
        for (const DeviceReport& device : lab.unusable)
            reportUnusable(device);
        lab.requireTargets();
        std::vector<Case> cases = allCases();
        isPartial = 0 < std::erase_if(cases, [&](const Case& one) {
                        return std::count(lab.scope.ops.begin(), lab.scope.ops.end(), one.work.op) == 0 ||
                               !lab.fits(one.work);
                    });
        for (size_t index = 0; index < cases.size(); ++index) {
            Exercise exercise = cases[index].make();
            if (!options.only.empty() && exercise.name() != options.only)
                continue;
            for (const DeviceReport& device : lab.usable) {
                lab.console.progress(
                    text("{} {} on {}", nameOf(exercise.work().op), exercise.name(), device.id),
                    static_cast<double>(index) / static_cast<double>(cases.size()));
                runCell(exercise, device);
            }
        }
        isPartial |= !lab.scope.kernels || !lab.scope.targets.listed().empty() || !options.only.empty();
        if (lab.scope.kernels)
            runKernels();
        if (!options.only.empty() && cells.empty())
            throw std::runtime_error(text("no case is named '{}'; pyre verify lists them", options.only));
        const JsonObject totals =
            JsonObject().integer("passed", passed).integer("failed", failed).integer("skipped", skipped);
        const JsonObject record = newRecord()
                                      .addFieldsOf(totals)
                                      .boolean("partial", isPartial)
                                      .array("targets", leftOut)
                                      .array("cells", cells);
        if (options.only.empty())
            lab.noteSaving(lab.workbench.store().putVerification(record), kVerifyFile);
        if (site && page) {
            site->writePage(*page, "support", record.dump());
            page->commit();
        }
        lab.console.result("verify", totals,
                           text("{} passed, {} failed, {} skipped", passed, failed, skipped));
        return failed > 0 ? 1 : 0;
    }

private:
    // A device that fails its self-check has computed wrong bits, which is what this command looks for.
    void reportUnusable(const DeviceReport& device) {
        const bool wrong = device.reason.find(kFailedSelfCheck) != std::string::npos;
        ++(wrong ? failed : skipped);
        leftOut.push_back(JsonObject()
                              .string("target", device.id)
                              .string("status", wrong ? "fail" : "skipped")
                              .string("note", device.reason));
        lab.console.result("target", leftOut.back(),
                           text("{:7} {}: {}", wrong ? "FAIL" : "skipped", device.id, device.reason));
    }

    void runCell(Exercise& exercise, const DeviceReport& device) {
        const bool lost = lab.lost(device);
        Timing timing{{}, 0, kLostEarlier};
        const Piece piece = exercise.prepare();
        resetPeakMemory();
        if (!lost)
            timing = lab.runOnce(device.target, piece);
        const uint64_t peak = peakMemoryBytes();
        const std::string note = timing.failure.empty() ? exercise.mismatch(timing.result) : timing.failure;
        addCell(exercise.work(), exercise.name(), device, lost, timing.seconds, peak, note);
    }

    void runKernels() {
        KernelLab kernels(lab, true);
        std::erase_if(kernels.targets, [&](const KernelTarget& target) {
            const std::string& absence = target.unit.generator.absence;
            if (!absence.empty() && options.only.empty())
                addCell(Work::kernel(0, 1), "all kernels", *target.report, true, 0, 0, absence);
            return !absence.empty();
        });
        std::vector<KernelExercise> exercises = standardKernelExercises();
        std::ranges::move(derivativeKernelExercises(), std::back_inserter(exercises));
        for (uint64_t seed = 0; seed < kRandomKernels; ++seed)
            exercises.push_back(randomKernelExercise(seed));
        for (const KernelExercise& exercise : exercises) {
            const Work work = Work::kernel(exercise.count, exercise.repeats);
            std::optional<KernelChecker> checker;
            for (const KernelTarget& target : kernels.targets) {
                const std::string name =
                    exercise.name + (target.unit.isa.empty() ? "" : ", with " + target.unit.isa);
                isPartial |= !lab.fits(work);
                if (!lab.fits(work) || (!options.only.empty() && name != options.only))
                    continue;
                lab.console.progress(text("kernel {} on {}", name, target.report->id),
                                     static_cast<double>(&exercise - exercises.data()) /
                                         static_cast<double>(exercises.size()));
                if (lab.lost(*target.report)) {
                    addCell(work, name, *target.report, true, 0, 0, kLostEarlier);
                    continue;
                }
                if (exercise.lengthy && target.report->software && options.only.empty()) {
                    addCell(work, name, *target.report, true, 0, 0, kSlowInSoftware);
                    continue;
                }
                resetPeakMemory();
                std::string note = kernels.prepare(target, exercise);
                if (note.empty())
                    note = kernels.mismatch(target, checker ? *checker : checker.emplace(exercise));
                addCell(work, name, *target.report, false, kernels.runSeconds, peakMemoryBytes(), note);
            }
        }
    }

    void addCell(const Work& work, const std::string& name, const DeviceReport& device, bool skip,
                 double seconds, uint64_t peak, const std::string& note) {
        ++(skip ? skipped : note.empty() ? passed : failed);
        const char* status = skip ? "skipped" : note.empty() ? "pass" : "fail";
        cells.push_back(caseFields(work, device.id)
                            .string("case", name)
                            .string("status", status)
                            .number("seconds", seconds)
                            .integer("peak_bytes", peak)
                            .string("note", note));
        lab.console.result("cell", cells.back(),
                           text("{:7} {:9} {:6} {:46} {:>8} {:5} MiB{}{}",
                                skip || note.empty() ? status : "FAIL", device.id, nameOf(work.op), name,
                                durationText(seconds), peak >> 20, note.empty() ? "" : "  ", note));
    }

    Lab lab;
    const VerifyOptions& options;
    std::optional<Site> site;
    std::optional<OutputFile> page;
    std::vector<JsonObject> cells, leftOut;
    uint64_t passed = 0, failed = 0, skipped = 0;
    bool isPartial = false; // its options left some cases or targets out
};

} // namespace

int verify(Console& console, const Scope& scope, const VerifyOptions& options) {
    return Verification(console, scope, options).run();
}

} // namespace pyre
