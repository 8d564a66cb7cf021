#include "engine_trial.h"

#include "findings.h"
#include "generator.h"
#include "small_generator.h"
#include "tests/support/scratch.h"

#include <cstdio>
#include <map>
#include <optional>
#include <stdexcept>

namespace fuzz {

namespace {

using Arguments = std::vector<std::string>;

struct Engine {
    const char* name;
    const char* option; // of ashvm; null for the executable
    bool compilesInBackground = false;
};

constexpr Engine kInterpreter{"ashvm --jit=off", "--jit=off"};
constexpr Engine kCompilers[] = {
    {"kiln", nullptr}, {"ashvm --jit=always", "--jit=always"}, {"ashvm --jit=auto", "--jit=auto", true}};

struct Setting {
    const char* stress;
    const char* scale;
    bool getsHot = false;
};

constexpr Setting kSettings[] = {
    {"ASH_GC_STRESS=0", "3"}, {"ASH_GC_STRESS=1", "3"}, {"ASH_GC_STRESS=0", "1000", true}};

// One program, in a folder of its own.
class Trial {
public:
    Trial(const Script& script, uint64_t seed)
        : level(seed % 4 == 3 ? "-O" + std::to_string(seed / 4 % 4) : "-O2") {
        folder.write("program.ash", textOf(script));
    }

    const test::Outcome& expected(const Setting& setting) {
        if (!references.contains(&setting))
            references[&setting] = run(kInterpreter, setting);
        return references[&setting];
    }

    // Empty if the engine agrees with the interpreter.
    std::string difference(const Engine& engine, const Setting& setting) {
        const test::Outcome& wanted = expected(setting);
        return differenceBetween(wanted, run(engine, setting));
    }

    const std::string level;

private:
    test::Outcome start(Arguments command, const Setting& setting, bool paced = false) const {
        command = withTimeLimit(std::move(command));
        // Slow input gives the JIT the time that a much longer run would.
        if (paced)
            command.insert(command.begin(),
                           {"sh", "-c", R"(while sleep 0.05 && echo; do :; done 2>/dev/null | "$@")", "sh"});
        return test::run({std::move(command), {setting.stress}, "", folder.path()});
    }

    test::Outcome run(const Engine& engine, const Setting& setting) {
        if (engine.option)
            return start({besideUs("ashvm"), engine.option, "program.ash", setting.scale}, setting,
                         engine.compilesInBackground && setting.getsHot);
        if (!build)
            build = start({besideUs("kiln"), level, "-g", "program.ash"},
                          setting); // -g, so that errors quote the source
        if (build->status != 0)
            return *build;
        return start({"./program", setting.scale}, setting);
    }

    test::ScratchDir folder;
    std::optional<test::Outcome> build;
    std::map<const Setting*, test::Outcome> references;
};

constexpr size_t kProgramsInExecutable = 20;

std::string compareBuilt(std::span<const Program> programs, Counts& counts) {
    Script joined;
    for (const Program& program : programs) {
        // Only the last program may end in an error.
        if (!joined.empty())
            joined.back().text = "attempt { " + joined.back().text + " } handle (e) { say exact(e); }";
        joined.insert(joined.end(), program.script.begin(), program.script.end());
    }
    Trial trial(joined, (programs[0].seed - 1) / kProgramsInExecutable);
    for (const Setting& setting : std::span(kSettings).first(2)) {
        if (const test::Outcome& outcome = trial.expected(setting); !compiles(outcome))
            throw std::runtime_error(outcome.err);
        else if (outcome.status < 0)
            return "the interpreter ends with status " + std::to_string(outcome.status);
        if (const std::string difference = trial.difference(kCompilers[0], setting); !difference.empty())
            return "kiln " + trial.level + ", " + setting.stress + ": " + difference;
    }
    counts[0] += programs.size();
    ++counts[1];
    return "";
}

} // namespace

bool checkEngines(uint64_t seed) {
    const Script script = generate(seed);
    const std::string name = std::to_string(seed);
    Trial trial(script, seed);
    for (const Setting& setting : kSettings) {
        // Engines that agree on a program that fails at once have shown nothing.
        if (const test::Outcome& outcome = trial.expected(setting);
            outcome.status < 0 || outcome.out.find(kLastLine) == std::string::npos) {
            std::printf("seed %s, %s, argument %s: the interpreter ends early, with status %d\n%s",
                        name.c_str(), setting.stress, setting.scale, outcome.status, outcome.err.c_str());
            keep(name + ".ash", script);
            return false;
        }
        for (const Engine& engine : kCompilers) {
            const std::string difference = trial.difference(engine, setting);
            if (difference.empty())
                continue;
            std::printf("seed %s, %s, argument %s, %s %s: %s\n", name.c_str(), setting.stress, setting.scale,
                        engine.name, engine.option ? "" : trial.level.c_str(), difference.c_str());
            keepReduced(name, script, [&](const Script& shorter) {
                Trial again(shorter, seed);
                return compiles(again.expected(setting)) && !again.difference(engine, setting).empty();
            });
            return false;
        }
    }
    return true;
}

Comparison kilnComparison() {
    return {"kiln", generateSmall, kProgramsInExecutable, {"were built", "executables"}, compareBuilt};
}

} // namespace fuzz
