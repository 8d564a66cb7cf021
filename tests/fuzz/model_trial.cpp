#include "model_trial.h"

#include "findings.h"
#include "model_generator.h"
#include "rare_branches.h"
#include "tests/support/scratch.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <stdexcept>

namespace fuzz {

namespace {

struct Target {
    std::string name;
    std::vector<std::string> environment;
    bool built = false;
};

test::Outcome runIn(const test::ScratchDir& folder, std::vector<std::string> command,
                    std::vector<std::string> environment) {
    environment.emplace_back("PYRE_PROFILE=off");
    test::Outcome outcome =
        test::run({withTimeLimit(std::move(command)), std::move(environment), "", folder.path()});
    // The note on ordinary calls that take long depends on the clock.
    while (outcome.err.starts_with("note: ") && outcome.err.find('\n') != std::string::npos)
        outcome.err.erase(0, outcome.err.find('\n') + 1);
    return outcome;
}

std::vector<Target> allTargets() {
    std::vector<Target> targets{
        {"vector", {"PYRE_TARGETS=cpu"}},
        {"avx2", {"PYRE_TARGETS=cpu", "PYRE_ISA=avx2"}},
        {"portable", {"PYRE_TARGETS=cpu:1", "PYRE_ISA=portable", "ASH_GC_STRESS=1"}},
        {"a built executable", {"PYRE_TARGETS=cpu"}, true},
        {"cuda", {"PYRE_TARGETS=cuda", "LD_LIBRARY_PATH=" + (ourTree() / "tests/simulated-driver").string()}},
        {"vulkan", {"PYRE_TARGETS=vulkan"}}};
    for (Target& target : targets)
        target.environment.emplace_back("PYRE_KERNELS=always");
    return targets;
}

// A target that is absent refuses the call. One that crashes, or gives another answer, must fail the trial.
bool runsKernels(const Target& target) {
    const test::ScratchDir folder;
    const char* probe = "attempt { parallel_map(9, sqrt); say pyre_last().kernel; } handle (e) { say no; }";
    const bool absent = runIn(folder, {besideUs("ashvm"), "-e", probe}, target.environment).out == "no\n";
    if (absent)
        std::printf("skipped: %s, which runs no kernels here\n", target.name.c_str());
    return !absent;
}

std::vector<Target> findTargets() {
    std::vector<Target> targets = allTargets();
    std::erase_if(targets, std::not_fn(runsKernels));
    if (targets.empty())
        throw std::runtime_error("no target runs kernels");
    return targets;
}

std::string callFor(uint64_t seed) {
    constexpr const char* kCalls[] = {
        "simulate(67, 5, model)", "monte_carlo_risk(301, 1, 9, loss)", "simulate(35, 2 ** 40, model)",
        "chaos_iterate(map(range(37), forge(k) { yield [k, 1, k / 4]; }), 4, step)",
        "parallel_map(map(range(41), forge(k) { yield loans[k * k % 3]; }), f)"};
    return kCalls[seed % std::size(kCalls)];
}

// Every kind of call comes with and without them.
bool hasRareBranches(uint64_t seed) {
    return seed / 5 % 2 == 1;
}

Script modelsFor(uint64_t seed) {
    return hasRareBranches(seed) ? generateModelsWithRareBranches(seed) : generateModels(seed);
}

// Defines run(), which gives the result of the last call.
std::string driverFor(uint64_t seed) {
    const std::string call = callFor(seed);
    const std::string earlier = "attempt { say exact(" + call +
                                "); } handle (e) { say exact(e); } change_data(" + std::to_string(seed / 10) +
                                ");";
    return "forge run() { " + (hasRareBranches(seed) ? earlier : "") + " yield " + call + "; }";
}

class Trial {
public:
    explicit Trial(const Script& script) {
        folder.write("program.ash", textOf(script));
        expected = runIn(folder, {besideUs("ashvm"), "--jit=off", "program.ash"}, {"PYRE_KERNELS=off"});
    }

    std::string difference(const Target& target) const {
        if (!target.built)
            return differenceBetween(expected,
                                     runIn(folder, {besideUs("ashvm"), "program.ash"}, target.environment));
        const test::Outcome build = runIn(folder, {besideUs("kiln"), "-O0", "-g", "program.ash"}, {});
        return differenceBetween(
            expected, build.status != 0 ? build : runIn(folder, {"./program"}, target.environment));
    }

    test::Outcome expected;

private:
    test::ScratchDir folder;
};

// The programs are imported, and each call notes in a file whether a kernel finished it.
std::string compareOn(const Target& target, std::span<const Program> programs, Counts& counts) {
    const test::ScratchDir folder;
    std::string imports;
    std::string calls;
    for (const Program& program : programs) {
        const std::string name = "seed" + std::to_string(program.seed);
        folder.write(name + ".ash", textOf(program.script) + driverFor(program.seed));
        imports += "@import <./" + name + ".ash>;\n";
        calls +=
            "attempt { say exact(" + name +
            R"(.run()); append_file("ran", pyre_last().kernel ? "k" : "o"); } handle (e) { say exact(e); })";
    }
    folder.write("main.ash", imports + calls);
    const test::Outcome expected =
        runIn(folder, {besideUs("ashvm"), "--jit=off", "main.ash"}, {"PYRE_KERNELS=off"});
    if (!compiles(expected))
        throw std::runtime_error(expected.err);
    if (expected.status != 0)
        return "ordinary calls end with status " + std::to_string(expected.status) + "\n" + expected.err;
    const std::string notes = folder.write("ran", "");
    const test::Outcome found =
        runIn(folder, {besideUs("ashvm"), "--jit=off", "main.ash"}, target.environment);
    const std::string ran = test::readFile(notes);
    counts[0] += std::ranges::count(ran, 'k');
    counts[1] += std::ranges::count(ran, 'o');
    counts[2] += programs.size() - ran.size();
    return differenceBetween(expected, found);
}

// Under default settings, a call is repeated until compiled code takes part, which it mostly does from some
// sample on. Ordinary calls then make as many.
std::string compareJoined(const Program& program, Counts& counts) {
    constexpr const char* kCalls[] = {
        "simulate(1501, 5, model)", "monte_carlo_risk(2003, 1, 9, loss)",
        "chaos_iterate(map(range(701), forge(k) { yield [k % 37, 1, k % 37 / 4]; }), 4, step)",
        "parallel_map(map(range(2003), forge(k) { yield loans[k * k % 3]; }), f)"};
    const test::ScratchDir folder;
    folder.write("main.ash", textOf(program.script) + "forge run() { yield " +
                                 kCalls[program.seed % std::size(kCalls)] + R"(; }
local wanted = file_exists("calls") ? num(read_file("calls")) : none;
local calls = 0;
local result = none;
local end = clock() + 5;
during calls != wanted {
    calls++;
    attempt { result = run(); } handle (e) { say exact(e); stop; }
    given wanted != none { next; }
    local last = pyre_last();
    given last.kernel { write_file("ran", last.reason); }
    given last.kernel or clock() > end or contains(last.kernel_reason, ".ash:") { stop; }
}
write_file("calls", str(calls));
say exact(result);)");
    const std::string notes = folder.write("ran", "");
    const test::Outcome found =
        runIn(folder, {besideUs("ashvm"), "main.ash"}, {"PYRE_KERNELS=auto", "PYRE_TARGETS=cpu"});
    if (!compiles(found))
        throw std::runtime_error(found.err);
    const std::string reason = test::readFile(notes);
    counts[0] += reason.empty() ? 0 : 1;
    counts[1] += reason.find("joined") == std::string::npos ? 0 : 1;
    return differenceBetween(
        runIn(folder, {besideUs("ashvm"), "--jit=off", "main.ash"}, {"PYRE_KERNELS=off"}), found);
}

} // namespace

Script modelProgram(uint64_t seed) {
    Script script = modelsFor(seed);
    script.push_back({0, driverFor(seed) + " say exact(run());"});
    return script;
}

bool checkModels(uint64_t seed) {
    static const std::vector<Target> targets = findTargets();
    const Script script = modelProgram(seed);
    const std::string name = "kernel-" + std::to_string(seed);
    const Trial trial(script);
    if (trial.expected.status < 0 || !compiles(trial.expected)) {
        std::printf("%s: the interpreter ends with status %d\n%s", name.c_str(), trial.expected.status,
                    trial.expected.err.c_str());
        keep(name + ".ash", script);
        return false;
    }
    for (const Target& target : targets) {
        const std::string difference = trial.difference(target);
        if (difference.empty())
            continue;
        std::printf("%s on %s: %s\n", name.c_str(), target.name.c_str(), difference.substr(0, 2000).c_str());
        keepReduced(name, script, [&](const Script& shorter) {
            const Trial again(shorter);
            return compiles(again.expected) && !again.difference(target).empty();
        });
        return false;
    }
    return true;
}

bool timeModels(uint64_t seed) {
    constexpr const char* kCalls[] = {
        "simulate(n, 5, model)", "monte_carlo_risk(n, 1, 9, loss)",
        "each k in range(n / 200) { monte_carlo_risk(200, 1, k, loss); }",
        "chaos_iterate(map(range(1000), forge(k) { yield [k % 37, 1, k % 37 / 4]; }), n / 1000, step)",
        "each k in range(n / 1000) { parallel_map(many, f); }"};
    constexpr double kLeastSeconds = 0.2;
    constexpr int kRounds = 3;
    const test::ScratchDir folder;
    const std::string call = kCalls[seed % std::size(kCalls)];
    folder.write("main.ash", textOf(modelsFor(seed)) + "local n = num(env(\"SAMPLES\"));" +
                                 "local many = map(range(1000), forge(k) { yield loans[k * k % 3]; });" +
                                 call + (call.ends_with('}') ? "" : ";"));
    uint64_t samples = 16'000;
    bool raised = false;
    const auto secondsUnder = [&](const std::string& policy) {
        const auto began = std::chrono::steady_clock::now();
        raised |= runIn(folder, {besideUs("ashvm"), "main.ash"},
                        {"PYRE_KERNELS=" + policy, "PYRE_TARGETS=cpu", "SAMPLES=" + std::to_string(samples)})
                      .status != 0;
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    };
    while (!raised && secondsUnder("off") < kLeastSeconds)
        samples *= 2;
    while (!raised && secondsUnder("always") < kLeastSeconds)
        samples *= 2;
    if (raised) {
        std::printf("seed %zu raises an error\n", seed);
        return true;
    }
    std::array<double, 3> best{HUGE_VAL, HUGE_VAL, HUGE_VAL};
    for (int round = 0; round < kRounds; ++round)
        best = {std::min(best[0], secondsUnder("off")), std::min(best[1], secondsUnder("always")),
                std::min(best[2], secondsUnder("auto"))};
    const double ratio = best[2] / std::min(best[0], best[1]);
    std::printf("seed %zu, %zu samples: off %.3f s, always %.3f s, default %.3f s, %.2f times the better\n",
                seed, samples, best[0], best[1], best[2], ratio);
    return ratio <= 1.2;
}

std::optional<Comparison> targetComparison(const std::string& name) {
    const std::vector<Target> targets = allTargets();
    const Target& target = *std::ranges::find(targets, name == "joined" ? "vector" : name, &Target::name);
    if (!runsKernels(target))
        return std::nullopt;
    if (name == "joined")
        return Comparison{name,
                          modelsFor,
                          10,
                          {"reached compiled code", "halfway through a call"},
                          eachInTurn(compareJoined)};
    return Comparison{name,
                      modelsFor,
                      25,
                      {"finished as a kernel", "as ordinary calls", "raised"},
                      std::bind_front(compareOn, target)};
}

} // namespace fuzz
