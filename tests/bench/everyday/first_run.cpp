#include "first_run.h"

#include "tests/support/scratch.h"

#include <chrono>
#include <numeric>
#include <stdexcept>

namespace bench {

namespace {

constexpr double kEnoughSeconds = 2;

std::string describe(const Way& way) {
    std::string text = way.kernels.empty() ? "" : "PYRE_KERNELS=" + way.kernels + " ";
    for (const std::string& argument : way.command)
        text += argument + " ";
    return text;
}

} // namespace

FirstRun firstRun(const Way& way) {
    const test::ScratchDir cache;
    const Arguments environment = {"XDG_CACHE_HOME=" + cache.path().string(), "PYRE_PROFILE",
                                   "PYRE_KERNELS=" + way.kernels};
    const auto start = std::chrono::steady_clock::now();
    test::Outcome outcome = test::run({way.command, environment});
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    return {std::move(outcome), took.count()};
}

Timing timeFirstRuns(const std::vector<Way>& ways, int mostRounds) {
    Timing timing{"", std::vector<std::vector<double>>(ways.size())};
    for (int round = 0; round < mostRounds; ++round) {
        for (size_t i = 0; i < ways.size(); ++i) {
            std::vector<double>& seconds = timing.seconds[i];
            if (std::reduce(seconds.begin(), seconds.end()) >= kEnoughSeconds)
                continue;
            const FirstRun run = firstRun(ways[i]);
            if (run.status != 0)
                throw std::runtime_error(describe(ways[i]) + "failed: " + run.err);
            if (round == 0 && i == 0)
                timing.output = run.out;
            if (run.out != timing.output)
                throw std::runtime_error(describe(ways[i]) + "printed " + run.out.substr(0, 500) +
                                         "and not " + timing.output.substr(0, 500));
            seconds.push_back(run.seconds);
        }
    }
    return timing;
}

} // namespace bench
