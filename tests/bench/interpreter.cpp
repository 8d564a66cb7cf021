// The interpreter beside Lua 5.4 and LuaJIT's: speed, start-up and memory. Arguments pick programs or sets.
#include "tests/support/process.h"
#include "whole_process.h"

#include <cstdio>

namespace {

using bench::Arguments;

// The process's own account, since that of wait4 includes the time before exec.
double peakMiB(const char* jit, const std::string& code) {
    const std::string status =
        bench::outputOf({test::program("ashvm"), jit, "-e", code + R"(say read_file("/proc/self/status");)"});
    return std::stod(status.substr(status.find("VmHWM:") + 6)) / 1024;
}

void compareWithLua(const bench::ProgramSet& set) {
    std::printf("\n%-18s %9s %9s %6s %14s %6s\n", set.folder.c_str(), "ashvm s", "Lua s", "ratio",
                "luajit -joff s", "ratio");
    bench::Ratios toLua;
    bench::Ratios toLuaJit;
    for (const auto& script : set.programs) {
        const std::string lua = std::filesystem::path(script).replace_extension(".lua");
        const auto seconds = bench::timeInTurns({{test::program("ashvm"), "--jit=off", script, "1"},
                                                 {"lua5.4", lua, "1"},
                                                 {"luajit", "-joff", lua, "1"}},
                                                5);
        std::printf("%-18s %9.3f %9.3f %6.2f %14.3f %6.2f\n", script.stem().c_str(), seconds[0], seconds[1],
                    toLua.add(seconds[0], seconds[1]), seconds[2], toLuaJit.add(seconds[0], seconds[2]));
    }
    std::printf("against Lua 5.4: %s (target: 0.8, and 1.2)\n", toLua.summary().c_str());
    std::printf("against luajit -joff: %s (target: 1)\n", toLuaJit.summary().c_str());
}

void timeStartUp() {
    const auto start =
        bench::timeInTurns({{test::program("ashvm"), "-e", "say 1;"}, {"lua5.4", "-e", "print(1)"}}, 301);
    std::printf("\nstart-up: %.2f ms against Lua's %.2f ms, ratio %.2f (target: 2)\n", start[0] * 1e3,
                start[1] * 1e3, start[0] / start[1]);
}

void measure(const Arguments& names) {
    const std::vector<bench::ProgramSet> sets = bench::programSets(names);
    std::puts("The interpreter, whole-process time");
    if (bench::isInstalled("lua5.4") && bench::isInstalled("luajit")) {
        for (const bench::ProgramSet& set : sets)
            compareWithLua(set);
        timeStartUp();
    } else {
        std::puts("skipped: lua5.4 and luajit must be installed");
    }
    std::printf("resident after `say 1;`: %.1f MiB (target: under 5)\n", peakMiB("--jit=auto", "say 1;"));

    // Each round makes over 10,000 bytes: in small cells, a middling buffer and a large one.
    const char* garbage = R"(
        local i = 0;
        during i < 1000000 {
            local record = {"id": [i, i], "name": repeat("n", 1800), "text": repeat("t", 8200)};
            i += len(record.id) - 1;
        })";
    std::printf("resident after 10 GB of garbage: %.1f MiB, and %.1f MiB with the JIT (target: under 64)\n",
                peakMiB("--jit=off", garbage), peakMiB("--jit=auto", garbage));
}

} // namespace

int main(int argc, char** argv) {
    return bench::runChecked(measure, argc, argv);
}
