// What tracing costs a call, and what a trace of a million calls costs `pyre report` and its page.
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "whole_process.h"

#include <chrono>
#include <cstdio>
#include <stdexcept>

namespace {

namespace fs = std::filesystem;

constexpr int kCalls = 1'000'000;
constexpr int kRounds = 5;

const char* const kScript = R"(
    local a = [[1, 2], [3, 4]];
    local total = 0;
    each i in range(500000) {
        total += matrix_mul(a, a)[1][1];
        total += len(chaos_iterate([i], 3));
    }
    say total;
)";

void measureCalls(const test::ScratchDir& scratch, const std::string& trace) {
    const std::string script = scratch.write("calls.ash", kScript);
    const auto with = [&](const std::string& setting) {
        return bench::Arguments{"env", "PYRE_TRACE=" + setting, test::program("ashvm"), "--jit=off", script};
    };
    const std::vector<double> seconds = bench::timeInTurns({with("0"), with(trace)}, kRounds);
    std::printf("a small call from a script: %.0f ns, and %.0f ns more with a trace (target: 2000)\n",
                seconds[0] / kCalls * 1e9, (seconds[1] - seconds[0]) / kCalls * 1e9);
}

void measureReport(const std::string& trace, const std::string& option, const std::string& output) {
    const auto began = std::chrono::steady_clock::now();
    const test::Outcome outcome =
        test::run({{test::program("pyre"), "report", "--strict", trace, option, output}});
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
    if (outcome.out.find(": " + std::to_string(kCalls) + " calls") == std::string::npos)
        throw std::runtime_error("pyre report said: " + outcome.out + outcome.err);
    std::printf("pyre report %s of %.0f MB: %.1f s and %ld MiB (targets: 10 s, 1024 MiB), giving %.0f MB\n",
                option.c_str(), static_cast<double>(fs::file_size(trace)) / 1e6, took.count(),
                outcome.peakKiB / 1024, static_cast<double>(fs::file_size(output)) / 1e6);
}

void measure(const bench::Arguments&) {
    const test::ScratchDir scratch;
    setenv("PYRE_PROFILE", (scratch.path() / "profile.txt").c_str(), 1);
    setenv("PYRE_TARGETS", "cpu", 1);
    std::puts("Tracing a million calls");
    const std::string trace = scratch.path() / "run.jsonl";
    measureCalls(scratch, trace);
    measureReport(trace, "--chrome", scratch.path() / "run.json");

    const fs::path panning = test::buildDir() / "tests/dashboard/scripts/panning.bench.mjs";
    if (!fs::exists(panning)) {
        std::puts("the page: skipped, since the front end is not built");
        return;
    }
    const std::string page = scratch.path() / "run.html";
    measureReport(trace, "-o", page);
    if (!fs::exists(CHROMIUM_PROGRAM)) {
        std::puts("panning: skipped, since Chromium was not found");
        return;
    }
    setenv("CHROMIUM", CHROMIUM_PROGRAM, 1);
    std::fputs(bench::outputOf({NODE_PROGRAM, panning, page}).c_str(), stdout);
}

} // namespace

int main(int argc, char** argv) {
    return bench::runChecked(measure, argc, argv);
}
