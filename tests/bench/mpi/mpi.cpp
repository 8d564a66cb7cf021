// A job of several ranks: simulated at a size that no test machine has, and then for real on this host.
// The arguments are the seconds that one rank is to take (10), and the rounds (3; 0 for the simulation
// alone).
#include "../whole_process.h"
#include "tests/bench/mpi/simulation.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <algorithm>
#include <cstdio>

namespace {

using bench::Arguments;

constexpr double kJobSeconds = 60;
constexpr uint64_t kSeeds = 10;

void simulate(const char* name, const simulated::Network& network, bool isKernel) {
    double sum = 0, worst = 1;
    for (uint64_t seed = 0; seed < kSeeds; ++seed) {
        simulated::Cluster cluster(network, seed);
        const uint64_t samples = cluster.unitsFor(kJobSeconds);
        const double efficiency = kJobSeconds / (isKernel ? cluster.callKernel(samples)
                                                          : cluster.call(pyre::Work::monteCarlo(samples)));
        sum += efficiency;
        worst = std::min(worst, efficiency);
    }
    std::printf("  %5zu ranks  %-22s %5.1f%% (worst %.1f%%)\n", network.ranks, name, 100 * sum / kSeeds,
                100 * worst);
}

void timeRanks(double wantedSeconds, int rounds) {
    const test::ScratchDir scratch;
    const auto job = [&](const char* ranks, double scenarios) -> Arguments {
        return {"env",
                "PYRE_MPI=on",
                "PYRE_THREADS=1",
                "PYRE_TARGETS=cpu",
                "PYRE_PROFILE=" + (scratch.path() / "profile.txt").string(),
                LAUNCHER,
                "-n",
                ranks,
                test::program("ashvm"),
                test::sourceDir() / "examples/one_factor_credit.ash",
                std::to_string(static_cast<uint64_t>(scenarios))};
    };
    constexpr double kFew = 20'000, kMany = 220'000;
    const double few = bench::timeInTurns({job("1", kFew)}, 1)[0];
    const double scenarios =
        wantedSeconds * (kMany - kFew) / (bench::timeInTurns({job("1", kMany)}, 1)[0] - few);
    const std::vector<double> seconds =
        bench::timeInTurns({job("1", scenarios), job("2", scenarios)}, rounds);
    std::printf("%.0f scenarios of one_factor_credit.ash, one thread a rank, the launcher's start included\n"
                "  1 rank %.2f s, 2 ranks %.2f s: %.2f times as fast\n",
                scenarios, seconds[0], seconds[1], seconds[0] / seconds[1]);
}

void measure(const Arguments& arguments) {
    std::printf(
        "Simulated: efficiency of a %.0f s job from an empty profile, 50 us latency, a tenth of the ranks at "
        "half speed\n",
        kJobSeconds);
    for (const size_t ranks : {2, 16, 128, 1024}) {
        simulate("a model", {.ranks = ranks}, true);
        simulate("no model", {.ranks = ranks}, false);
    }
    simulate("a model, a rank stalls", {.stalledRank = 77}, true);

    const int rounds = arguments.size() > 1 ? std::stoi(arguments[1]) : 3;
    if (std::string_view(LAUNCHER).empty())
        std::printf("Two ranks against one: skipped, since the MPI plugin is not built\n");
    else if (rounds > 0)
        timeRanks(arguments.empty() ? 10 : std::stod(arguments[0]), rounds);
}

} // namespace

int main(int argc, char** argv) {
    return bench::runChecked(measure, argc, argv);
}
