// The JIT and built executables beside LuaJIT and C++, and what compiling costs.
//
// Arguments pick what runs: the parts `speed`, `jit`, `compile` and `start`, and programs or sets by name.
// Without any part or any program, all of them run. --seconds=S is the least that Lua 5.4 would take on each
// program (3), and --rounds=N the number of long runs behind each median (3).
#include "long_script.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "whole_process.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <stdexcept>

namespace {

namespace fs = std::filesystem;
using bench::Arguments;

struct Plan {
    Arguments parts;
    std::vector<bench::ProgramSet> sets;
    double luaSeconds = 3;
    int rounds = 3;

    bool includes(const char* part) const { return parts.empty() || std::ranges::count(parts, part) > 0; }
};

Plan planOf(const Arguments& arguments) {
    Plan plan;
    Arguments names;
    for (const std::string& argument : arguments) {
        const double value = std::atof(argument.c_str() + argument.find('=') + 1);
        if (argument == "speed" || argument == "jit" || argument == "compile" || argument == "start")
            plan.parts.push_back(argument);
        else if (argument.starts_with("--seconds=") && value > 0 && value <= 600)
            plan.luaSeconds = value;
        else if (argument.starts_with("--rounds=") && value >= 1 && value <= 1000)
            plan.rounds = static_cast<int>(value);
        else
            names.push_back(argument);
    }
    plan.sets = bench::programSets(names);
    if (!names.empty() && plan.parts.empty())
        plan.parts = {"speed"};
    return plan;
}

Arguments kiln(const std::string& script, const std::string& executable) {
    return {test::program("kiln"), script, "-o", executable};
}

// A program's set-up does not grow with its scale, hence the margin.
std::string scaleFor(const fs::path& lua, double seconds) {
    const double unit = std::ranges::min(bench::timeInTurns({{"lua5.4", lua, "1"}, {"lua5.4", lua, "1"}}, 1));
    return std::to_string(static_cast<long>(std::ceil(1.15 * seconds / unit)));
}

void compareWithPeers(const Plan& plan, const bench::ProgramSet& set, const test::ScratchDir& folder) {
    std::printf("\nWhole-process seconds, at a scale that would take Lua 5.4 at least %g s\n",
                plan.luaSeconds);
    if (!bench::isInstalled("lua5.4") || !bench::isInstalled("luajit")) {
        std::puts("skipped: lua5.4 and luajit must be installed");
        return;
    }
    std::printf("%-18s %5s %8s %8s %8s %8s %13s %13s %10s\n", set.folder.c_str(), "scale", "LuaJIT", "ashvm",
                "built", "C++", "ashvm/LuaJIT", "built/LuaJIT", "built/C++");
    bench::Ratios jitToLuaJit;
    bench::Ratios builtToLuaJit;
    bench::Ratios builtToCpp;
    for (const fs::path& script : set.programs) {
        const std::string name = script.stem();
        const fs::path lua = fs::path(script).replace_extension(".lua");
        const std::string scale = scaleFor(lua, plan.luaSeconds);
        const std::string executable = folder.path() / name;
        bench::outputOf(kiln(script, executable));

        std::vector<Arguments> commands = {
            {"luajit", lua, scale}, {test::program("ashvm"), script, scale}, {executable, scale}};
        const bool hasTwin = fs::exists(fs::path(script).replace_extension(".cpp"));
        if (hasTwin)
            commands.push_back({test::buildDir() / "tests/bin" / (name + "_twin"), scale});
        const std::vector<double> seconds = bench::timeInTurns(commands, plan.rounds);

        std::printf("%-18s %5s %8.3f %8.3f %8.3f", name.c_str(), scale.c_str(), seconds[0], seconds[1],
                    seconds[2]);
        hasTwin ? std::printf(" %8.3f", seconds[3]) : std::printf(" %8s", "");
        std::printf(" %13.2f %13.2f", jitToLuaJit.add(seconds[1], seconds[0]),
                    builtToLuaJit.add(seconds[2], seconds[0]));
        hasTwin ? std::printf(" %10.2f\n", builtToCpp.add(seconds[2], seconds[3])) : std::printf("\n");
    }
    std::printf("ashvm against LuaJIT: %s (target: 0.8, and 2)\n", jitToLuaJit.summary().c_str());
    std::printf("built against LuaJIT: %s (target: a mean of 0.8)\n", builtToLuaJit.summary().c_str());
    std::printf("built against C++ at -O2: %s (target: at worst 1.3)\n", builtToCpp.summary().c_str());
}

// The JIT can lose only where a script ends at about the time that its compiling would begin to pay.
void compareWithInterpreter(const Plan& plan, const test::ScratchDir& folder) {
    bench::Ratios ratios;
    const auto compare = [&](const std::string& script, const std::string& scale, int rounds) {
        const std::string ashvm = test::program("ashvm");
        const auto seconds = bench::timeInTurns(
            {{ashvm, "--jit=off", script, scale}, {ashvm, "--jit=auto", script, scale}}, rounds);
        std::printf(" %9.1f %5.2f", seconds[0] * 1e3, ratios.add(seconds[1], seconds[0]));
    };
    std::puts("\nMilliseconds with --jit=off, and the ratio with the JIT");
    std::printf("%-18s %15s %15s %15s %15s\n", "scale", "0.03", "0.1", "0.3", "1");
    for (const bench::ProgramSet& set : plan.sets) {
        for (const fs::path& script : set.programs) {
            std::printf("%-18s", script.stem().c_str());
            for (const char* scale : {"0.03", "0.1", "0.3", "1"})
                compare(script, scale, 3 * plan.rounds);
            std::puts("");
        }
    }
    for (const auto& [title, text] : {std::pair<const char*, std::string>{"`say 1;`", "say 1;"},
                                      {"1,000 lines", bench::longScript(1000)}}) {
        std::printf("%-18s", title);
        compare(folder.write("short.ash", text), "", 50 * plan.rounds);
        std::puts("");
    }
    std::printf("%s (target: at worst 1.05)\n", ratios.summary().c_str());
}

void timeCompiling(const Plan& plan, const test::ScratchDir& folder) {
    const std::string executable = folder.path() / "long";
    const auto secondsFor = [&](size_t lines) {
        const std::string script = folder.write("long.ash", bench::longScript(lines));
        const double seconds = bench::timeInTurns({kiln(script, executable)}, plan.rounds)[0];
        if (bench::outputOf({executable}) != bench::outputOf({test::program("ashvm"), "--jit=off", script}))
            throw std::runtime_error("the executable of " + std::to_string(lines) +
                                     " lines gives a wrong answer");
        return seconds;
    };
    const double shorter = secondsFor(1000);
    std::printf("\nkiln on 1,000 lines: %.2f s (target: under 2)\n", shorter);
    const double longer = secondsFor(10000);
    std::printf("kiln on 10,000 lines: %.2f s, %.1f times that (target: 12)\n", longer, longer / shorter);
}

void timeStartUp(const Plan& plan, const test::ScratchDir& folder) {
    const std::string script = folder.write("one.ash", "say 1;");
    const std::string executable = folder.path() / "one";
    bench::outputOf(kiln(script, executable));
    const auto seconds =
        bench::timeInTurns({{executable}, {test::program("ashvm"), script}}, 100 * plan.rounds);
    std::printf("\nstart-up of a built executable: %.2f ms against ashvm's %.2f ms, ratio %.2f (target: 1)\n",
                seconds[0] * 1e3, seconds[1] * 1e3, seconds[0] / seconds[1]);
}

void measure(const Arguments& arguments) {
    const Plan plan = planOf(arguments);
    const test::ScratchDir folder;
    std::puts("Native code");
    if (!fs::exists(test::program("kiln"))) {
        std::puts("skipped: this build has no kiln, for want of LLVM");
        return;
    }
    if (plan.includes("speed"))
        for (const bench::ProgramSet& set : plan.sets)
            compareWithPeers(plan, set, folder);
    if (plan.includes("jit"))
        compareWithInterpreter(plan, folder);
    if (plan.includes("compile"))
        timeCompiling(plan, folder);
    if (plan.includes("start"))
        timeStartUp(plan, folder);
}

} // namespace

int main(int argc, char** argv) {
    return bench::runChecked(measure, argc, argv);
}
