// The interpreter beside Lua 5.4: speed, start-up and memory.
#include "tests/support/process.h"
#include "whole_process.h"

namespace {

using bench::Arguments;

// The process's own account, since that of wait4 includes the time before exec.
double peakMiB(const char* jit, const std::string& code) {
    const std::string status =
        bench::outputOf({test::program("ashvm"), jit, "-e", code + R"(say read_file("/proc/self/status");)"});
    return std::stod(status.substr(status.find("VmHWM:") + 6)) / 1024;
}

void compareWithLua() {
    std::printf("%-14s %9s %9s %6s\n", "program", "ashvm s", "Lua s", "ratio");
    bench::Ratios ratios;
    for (auto path : bench::benchmarkPrograms()) {
        const Arguments ours{test::program("ashvm"), "--jit=off", path, "1"};
        const auto seconds = bench::timeInTurns({ours, {"lua5.4", path.replace_extension(".lua"), "1"}}, 5);
        std::printf("%-14s %9.3f %9.3f %6.2f\n", path.stem().c_str(), seconds[0], seconds[1],
                    ratios.add(seconds[0], seconds[1]));
    }
    std::printf("%s (target: 0.8, and 1.2)\n", ratios.summary().c_str());

    const auto start =
        bench::timeInTurns({{test::program("ashvm"), "-e", "say 1;"}, {"lua5.4", "-e", "print(1)"}}, 301);
    std::printf("start-up: %.2f ms against %.2f ms, ratio %.2f (target: 2)\n", start[0] * 1e3, start[1] * 1e3,
                start[0] / start[1]);
}

void measure(const Arguments&) {
    std::puts("Interpreter against Lua 5.4, whole-process time");
    if (bench::isInstalled("lua5.4"))
        compareWithLua();
    else
        std::puts("skipped: lua5.4 is not installed");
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
