// The parts that the `pyre` tool does.
#include "check.h"
#include "events.h"
#include "files.h"

namespace gpu_check {

namespace {

Outcome runPyre(Check& check, Step step) {
    step.command.insert(step.command.begin(), {check.pyre(), "--json"});
    if (check.options.small)
        step.command.insert(step.command.end(), {"--max-work", "14"});
    Outcome outcome = check.steps.run(step);
    for (const Event& error : eventsIn(outcome.output, "error"))
        outcome.failure = error["message"];
    for (const Event& event : eventsIn(outcome.output, "failure"))
        outcome.failure =
            text("%s %s on %s: %s", event["op"], event["shape"], event["target"], event["reason"]);
    return outcome;
}

void verifyOn(Check& check, const Gpu& gpu) {
    Outcome outcome =
        runPyre(check, {"verify." + gpu.inFileName(), {"verify", "--targets", gpu.id}, {}, gpu.id});
    size_t passed = 0, kernels = 0;
    Words faults;
    // A skipped case is a fault here, although `pyre verify` exits with 0 after it.
    for (const Event& cell : eventsIn(outcome.output, "cell")) {
        if (cell["status"] != "pass") {
            faults.push_back(text("%s %s (%s): %s", cell["op"], cell["case"], cell["status"], cell["note"]));
            continue;
        }
        ++passed;
        kernels += cell["op"] == "kernel" ? 1 : 0;
    }
    if (!faults.empty())
        outcome.failure = text("%s; %zu such in all", faults[0], faults.size());
    else if (outcome.failure.empty() && kernels == 0)
        outcome.failure = "it ran no user's kernel";
    check.summary.line(text("%-9s %s: %zu cases have the reference's bits, of which %zu are kernels", gpu.id,
                            outcome.failure.empty() ? "passed" : "FAILED", passed, kernels));
    if (!outcome.failure.empty())
        check.summary.fail("pyre verify on " + gpu.id, outcome.failure);
}

// Empty if each GPU was timed.
std::string untimedGpus(const Check& check, const std::vector<Event>& cases) {
    Words untimed;
    for (const Gpu& gpu : check.gpus) {
        bool timed = false;
        for (const Event& one : cases)
            timed = timed || one.number("seconds/" + gpu.id) > 0;
        if (!timed)
            untimed.push_back(gpu.id);
    }
    return untimed.empty() ? "" : "it timed nothing on " + join(untimed, ", ");
}

} // namespace

void verify(Check& check) {
    check.summary.heading("pyre verify");
    for (const Gpu& gpu : check.gpus)
        verifyOn(check, gpu);
}

void scorePlacement(Check& check) {
    check.summary.heading("pyre check, after a quick training");
    std::string targets = "cpu";
    for (const Gpu& gpu : check.gpus)
        targets += "," + gpu.id;
    removeAll(check.folder + "/profile/profile.txt"); // of an earlier run
    const Words profile{"PYRE_PROFILE=" + check.folder + "/profile/profile.txt"};
    Outcome outcome = runPyre(
        check, {"train", {"train", "--level", "quick", "--no-verify", "--targets", targets}, profile});
    if (outcome.failure.empty())
        outcome = runPyre(check, {"check", {"check", "--targets", targets}, profile});
    if (outcome.failure.empty())
        outcome.failure = untimedGpus(check, eventsIn(outcome.output, "case"));
    for (const Event& score : eventsIn(outcome.output, "check"))
        check.summary.line(
            text("%.0f%% of %s picks right, %.1f%% of time lost, median prediction error %.1f%%",
                 score.number("right_percent"), score["cases"], score.number("lost_percent"),
                 score.number("error_percent")));
    if (!outcome.failure.empty()) {
        check.summary.line("FAILED");
        check.summary.fail("placement", outcome.failure);
    }
}

} // namespace gpu_check
