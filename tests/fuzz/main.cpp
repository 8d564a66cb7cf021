// Runs random programs on every engine, and compares output, error report and status with the interpreter's.
#include "findings.h"
#include "generator.h"
#include "model_trial.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

namespace {

using Arguments = std::vector<std::string>;

constexpr const char* kUsage =
    R"(Usage: fuzz [COUNT [SEED]]   compare the engines on COUNT programs (200), from SEED on (the time)
       fuzz --print SEED     print one program; its argument scales the work
With --kernels first, the programs are models, and ordinary calls are compared with kernels on every
instruction set, the simulated CUDA driver, Vulkan, and in a built executable.
)";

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
    Trial(const fuzz::Script& script, uint64_t seed)
        : level(seed % 4 == 3 ? "-O" + std::to_string(seed / 4 % 4) : "-O2") {
        folder.write("program.ash", fuzz::textOf(script));
    }

    const test::Outcome& expected(const Setting& setting) {
        if (!references.contains(&setting))
            references[&setting] = run(kInterpreter, setting);
        return references[&setting];
    }

    // Empty if the engine agrees with the interpreter.
    std::string difference(const Engine& engine, const Setting& setting) {
        const test::Outcome& wanted = expected(setting);
        return fuzz::differenceBetween(wanted, run(engine, setting));
    }

    const std::string level;

private:
    test::Outcome start(Arguments command, const Setting& setting, bool paced = false) const {
        command = fuzz::withTimeLimit(std::move(command));
        // Slow input gives the JIT the time that a much longer run would.
        if (paced)
            command.insert(command.begin(),
                           {"sh", "-c", R"(while sleep 0.05 && echo; do :; done 2>/dev/null | "$@")", "sh"});
        return test::run({std::move(command), {setting.stress}, "", folder.path()});
    }

    test::Outcome run(const Engine& engine, const Setting& setting) {
        if (engine.option)
            return start({test::program("ashvm"), engine.option, "program.ash", setting.scale}, setting,
                         engine.compilesInBackground && setting.getsHot);
        if (!build)
            build = start({test::program("kiln"), level, "program.ash"}, setting);
        if (build->status != 0)
            return *build;
        test::Outcome outcome = start({"./program", setting.scale}, setting);
        outcome.err.insert(0, build->err); // its warnings
        return outcome;
    }

    test::ScratchDir folder;
    std::optional<test::Outcome> build;
    std::map<const Setting*, test::Outcome> references;
};

bool check(uint64_t seed) {
    const fuzz::Script script = fuzz::generate(seed);
    const std::string name = std::to_string(seed);
    Trial trial(script, seed);
    for (const Setting& setting : kSettings) {
        // Engines that agree on a program that fails at once have shown nothing.
        if (const test::Outcome& outcome = trial.expected(setting);
            outcome.status < 0 || outcome.out.find(fuzz::kLastLine) == std::string::npos) {
            std::printf("seed %s, %s, argument %s: the interpreter ends early, with status %d\n%s",
                        name.c_str(), setting.stress, setting.scale, outcome.status, outcome.err.c_str());
            fuzz::keep(name + ".ash", script);
            return false;
        }
        for (const Engine& engine : kCompilers) {
            const std::string difference = trial.difference(engine, setting);
            if (difference.empty())
                continue;
            std::printf("seed %s, %s, argument %s, %s %s: %s\n", name.c_str(), setting.stress, setting.scale,
                        engine.name, engine.option ? "" : trial.level.c_str(), difference.c_str());
            fuzz::keepReduced(name, script, [&](const fuzz::Script& shorter) {
                Trial again(shorter, seed);
                return fuzz::compiles(again.expected(setting)) && !again.difference(engine, setting).empty();
            });
            return false;
        }
    }
    return true;
}

bool parse(const std::string& text, uint64_t& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size();
}

} // namespace

int main(int argc, char** argv) try {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    const bool kernels = argc > 1 && std::string_view(argv[1]) == "--kernels";
    const Arguments arguments(argv + (kernels ? 2 : 1), argv + argc);
    const bool prints = arguments.size() == 2 && arguments[0] == "--print";
    uint64_t count = 200;
    uint64_t seed = std::time(nullptr);
    if (arguments.size() > 2 || (arguments.size() == 2 && !parse(arguments[1], seed)) ||
        (!arguments.empty() && !prints && (!parse(arguments[0], count) || count == 0))) {
        std::fputs(kUsage, stderr);
        return 2;
    }
    if (prints)
        return std::fputs(fuzz::textOf(kernels ? fuzz::modelProgram(seed) : fuzz::generate(seed)).c_str(),
                          stdout) < 0
                   ? 1
                   : 0;

    std::printf("%zu programs, from seed %zu\n", count, seed);
    uint64_t failures = 0;
    for (uint64_t done = 1; done <= count; ++done) {
        failures += (kernels ? fuzz::checkModels : check)(seed + done - 1) ? 0 : 1;
        if (done % 10 == 0 || done == count)
            std::printf("%zu run, %zu failed\n", done, failures);
    }
    return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "fuzz: %s\n", error.what());
    return 1;
}
