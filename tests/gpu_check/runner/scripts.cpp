// Runs each script on the CPU and on each GPU, and compares all that its heavy calls give.
#include "check.h"
#include "events.h"
#include "files.h"
#include "results.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <stdexcept>

namespace gpu_check {

namespace {

constexpr const char* kWarmRuns = "3";
constexpr double kStandardErrors = 5 * M_SQRT2; // of the difference between two answers

bool isInNamedFunction(const std::string& source, size_t at) {
    const size_t start = source.rfind("\nforge ", at);
    return start != std::string::npos && source.find("\n}", start) > at;
}

// Scripts print rounded numbers, and few of them. So each heavy call is handed to watch.ash, which saves its
// whole result. Every line keeps its number. If a call is missed, the trace shows that.
std::string watched(std::string source) {
    const std::string before = "watch.call(forge() { yield ";
    for (const std::string call : {"matrix_mul(", "chaos_iterate(", "monte_carlo_risk(", "parallel_map(",
                                   "simulate(", "estimate(", "sensitivities("}) {
        for (size_t at = 0; (at = source.find(call, at)) != std::string::npos; at += call.size()) {
            if (call == "matrix_mul(" && isInNamedFunction(source, at))
                continue; // it is part of a model's kernel
            size_t end = at + call.size();
            for (int depth = 1; depth > 0 && end < source.size(); ++end)
                depth += (source[end] == '(') - (source[end] == ')');
            source.insert(end, "; })").insert(at, before);
            at += before.size();
        }
    }
    return "@import <./watch.ash>; " + source + "\nwatch.finish();\n";
}

// Empty if the trace shows every call on the GPU alone, and as many of them as the script watched.
// An estimate or its sensitivities may make several.
std::string fallBackIn(const std::string& trace, const Gpu& gpu, double watchedRuns, bool inPasses) {
    for (const Event& failure : eventsIn(trace, "failure")) {
        if (failure["kind"] == "device")
            return text("%s %s", failure["target"], failure["message"]);
    }
    double runs = 0;
    for (const Event& call : eventsIn(trace, "call")) {
        if (call["op"] == "cholesky" || call["op"] == "solve")
            continue; // no GPU has them
        if (call["target"] != gpu.id)
            return text("the call at line %s ran on %s: %s", call["line"], call["target"],
                        call[call["kernel_reason"].empty() ? "reason" : "kernel_reason"]);
        ++runs;
    }
    return runs == watchedRuns || (inPasses && runs > watchedRuns && watchedRuns > 0)
               ? ""
               : text("%g heavy calls ran, of which %g were compared", runs, watchedRuns);
}

struct Run {
    Outcome outcome;
    Event times;
};

class Comparison {
public:
    Comparison(Check& check, const Case& script, const std::string& source)
        : check(check), script(script), size(check.options.small ? script.smallSize : script.size),
          path(text("%s/%s.ash", check.scratch, script.name)), wanted(check.scratch + "/wanted"),
          found(check.scratch + "/found"), inPasses(source.find("estimate(") != std::string::npos ||
                                                    source.find("sensitivities(") != std::string::npos) {
        writeFile(path, watched(source));
    }

    // The rest of the script's line in the summary.
    std::string run() {
        if (size == "-")
            return "left out, as it has no small size";
        const Run reference = runOn("cpu", script.name + ".cpu", wanted, {"GPU_CHECK_WARM_RUNS=0"});
        if (!reference.outcome.failure.empty()) {
            check.summary.fail(script.name + " on the CPU", reference.outcome.failure);
            return text("%10s %9s", size, "FAILED");
        }
        std::string row = text("%10s %9s", size, durationText(reference.times.number("calls")));
        for (const Gpu& gpu : check.gpus)
            row += text("   %-26s", cellOf(gpu));
        if (!script.label.empty() && fastest < INFINITY)
            addModel(reference.outcome.output);
        return row;
    }

private:
    Run runOn(const std::string& target, const std::string& name, const std::string& results,
              Words environment) {
        removeAll(results);
        environment.insert(environment.end(), {"PYRE_TARGETS=" + target, "PYRE_KERNELS=require",
                                               "GPU_CHECK_RESULTS=" + makeFolder(results)});
        Step step{name, {check.root + "/bin/ashvm", path}, environment, target};
        if (!size.empty())
            step.command.push_back(script.option + size);
        Run run{check.steps.run(step), {}};
        if (const std::vector<Event> times = eventsIn(run.outcome.output, "times"); !times.empty())
            run.times = times.back();
        else if (run.outcome.failure.empty())
            run.outcome.failure = "the script did not reach its end";
        return run;
    }

    std::string cellOf(const Gpu& gpu) {
        const std::string name = script.name + "." + gpu.inFileName();
        const std::string trace = text("%s/%s.jsonl", makeFolder(check.folder + "/traces"), name);
        removeAll(trace);
        const Run run = runOn(
            gpu.id, name, found,
            {"PYRE_TRACE=" + trace, text("GPU_CHECK_WARM_RUNS=%s", check.options.small ? "1" : kWarmRuns)});
        std::string failure = run.outcome.failure;
        if (failure.empty())
            failure = fallBackIn(readFile(trace), gpu, run.times.number("runs"), inPasses);
        if (failure.empty())
            failure = differenceOfResults(wanted, found);
        if (!failure.empty()) {
            check.summary.fail(script.name + " on " + gpu.id, failure);
            return "FAILED";
        }
        fastest = std::min(fastest, run.times.number("script"));
        return text("same %9s (%s)", durationText(run.times.number("calls")),
                    durationText(run.times.number("script")));
    }

    void addModel(const std::string& output) {
        const size_t at = output.find(script.label);
        if (at == std::string::npos)
            throw std::runtime_error(text("%s.ash no longer prints '%s'", script.name, script.label));
        check.models.push_back({script.name, size, std::strtod(&output[at + script.label.size()], nullptr),
                                kStandardErrors * script.spread / std::sqrt(std::stod(size)), fastest});
    }

    Check& check;
    const Case& script;
    std::string size, path, wanted, found;
    bool inPasses;
    double fastest = INFINITY;
};

} // namespace

void compareScripts(Check& check, const std::string& part) {
    writeFile(check.scratch + "/watch.ash", readFile(check.root + "/scripts/watch.ash"));
    check.summary.heading(
        text("%s: every bit against the CPU; the time of the heavy calls (and of the script)",
             part == "large" ? "Large cases" : "Examples"));
    std::string header = text("%-18s %10s %9s", "", "size", "cpu");
    for (const Gpu& gpu : check.gpus)
        header += text("   %-26s", gpu.id);
    check.summary.line(header);
    const std::string folder = text("%s/%s", check.root, part);
    for (const Case& script : casesIn(folder)) {
        if (!check.options.cases.empty() && !has(check.options.cases, script.name))
            continue;
        Comparison comparison(check, script, readFile(text("%s/%s.ash", folder, script.name)));
        check.summary.line(text("%-18s %s", script.name, comparison.run()));
    }
}

} // namespace gpu_check
