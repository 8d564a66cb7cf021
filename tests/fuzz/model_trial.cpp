#include "model_trial.h"

#include "findings.h"
#include "model_generator.h"
#include "tests/support/scratch.h"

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
    return test::run({withTimeLimit(std::move(command)), std::move(environment), "", folder.path()});
}

// Those on which a trivial function runs as a kernel here.
std::vector<Target> findTargets() {
    std::vector<Target> targets{
        {"cpu, avx512", {"PYRE_TARGETS=cpu"}},
        {"cpu, avx2", {"PYRE_TARGETS=cpu", "PYRE_ISA=avx2"}},
        {"cpu, portable", {"PYRE_TARGETS=cpu:1", "PYRE_ISA=portable", "ASH_GC_STRESS=1"}},
        {"a built executable", {"PYRE_TARGETS=cpu"}, true},
        {"simulated cuda",
         {"PYRE_TARGETS=cuda", "LD_LIBRARY_PATH=" + (test::buildDir() / "tests/simulated-driver").string()}},
        {"vulkan", {"PYRE_TARGETS=vulkan"}}};
    const test::ScratchDir folder;
    for (Target& target : targets)
        target.environment.emplace_back("PYRE_KERNELS=always");
    std::erase_if(targets, [&](const Target& target) {
        const test::Outcome probe =
            runIn(folder, {test::program("ashvm"), "-e", "parallel_map(9, sqrt); say pyre_last().kernel;"},
                  target.environment);
        if (probe.out != "yes\n")
            std::printf("skipped: %s, which runs no kernels here\n", target.name.c_str());
        return probe.out != "yes\n";
    });
    if (targets.empty())
        throw std::runtime_error("no target runs kernels");
    return targets;
}

class Trial {
public:
    explicit Trial(const Script& script) {
        folder.write("program.ash", textOf(script));
        expected = runIn(folder, {test::program("ashvm"), "--jit=off", "program.ash"}, {"PYRE_KERNELS=off"});
    }

    std::string difference(const Target& target) const {
        if (!target.built)
            return differenceBetween(
                expected, runIn(folder, {test::program("ashvm"), "program.ash"}, target.environment));
        const test::Outcome build = runIn(folder, {test::program("kiln"), "-O0", "program.ash"}, {});
        return differenceBetween(
            expected, build.status != 0 ? build : runIn(folder, {"./program"}, target.environment));
    }

    test::Outcome expected;

private:
    test::ScratchDir folder;
};

} // namespace

Script modelProgram(uint64_t seed) {
    constexpr const char* kCalls[] = {
        "simulate(67, 5, model)", "monte_carlo_risk(301, 1, 9, loss)", "simulate(35, 2 ** 40, model)",
        "chaos_iterate(map(range(37), forge(k) { yield [k, 1, k / 4]; }), 4, step)",
        "parallel_map(map(range(41), forge(k) { yield loans[k * k % 3]; }), f)"};
    Script script = generateModels(seed);
    script.push_back({0, std::string("say exact(") + kCalls[seed % std::size(kCalls)] + ");"});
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

} // namespace fuzz
