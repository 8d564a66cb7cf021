#include "random_models.h"

#include "first_run.h"
#include "tests/fuzz/model_generator.h"
#include "tests/support/scratch.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <optional>
#include <stdexcept>

namespace bench {

namespace {

constexpr int kRounds = 3;
constexpr uint64_t kMostRaisedForEach = 20;
constexpr double kWantedSeconds = 0.2;
constexpr double kNearEnough = 0.75 * kWantedSeconds;
constexpr double kFirstSize = 1000;
constexpr double kMostGrowth = 8;
// Ordinary calls that should take longer than this cannot be the better way, and are not timed in full.
constexpr double kHopelessSeconds = 4 * kWantedSeconds;

struct Call {
    const char* name;
    const char* code;
    double mostSize; // so that the results fit in memory
};

constexpr Call kCalls[] = {
    {"simulate", "simulate(size, 5, model)", 1e6},
    {"monte_carlo_risk", "[monte_carlo_risk(size, 1, 9, loss)]", 1e10},
    {"chaos_iterate",
     "chaos_iterate(map(range(ceil(size / 100)), forge(k) { yield [k, 1, k / 4]; }), 100, step)", 1e8},
    {"parallel_map", "parallel_map(size, forge(k) { yield f(loans[k % 7 % 3]); })", 3e7}};

// Printing all results would take longer than making them.
constexpr const char* kPrintSome =
    "each place in range(0, len(results), ceil(len(results) / 200)) { say exact(results[place]); }";

class RandomModel {
public:
    explicit RandomModel(uint64_t seed)
        : call(kCalls[seed % std::size(kCalls)]), seed(seed),
          file(folder.write("seed" + std::to_string(seed) + ".ash",
                            "local size = num(argv()[1]);\n" + textOf(fuzz::generateModels(seed)) +
                                "local results = " + call.code + ";\n" + kPrintSome)) {}

    // Prints a row, and gives the default's time over the better one's. Nothing if the program raises.
    std::optional<double> compare() {
        const FirstRun ordinary = growUntilLong("off", firstRun(way("off")));
        const double ordinaryPerSample = ordinary.seconds / size;
        FirstRun compiled = firstRun(way("always"));
        requireSame(ordinary, compiled);
        compiled = growUntilLong("always", compiled);
        if (compiled.status != 0) {
            requireSame(firstRun(way("off")), compiled);
            return std::nullopt;
        }

        std::vector<Way> ways = {way(""), way("always")};
        const bool timesOff = ordinaryPerSample * size < kHopelessSeconds;
        if (timesOff)
            ways.push_back(way("off"));
        const Timing timing = timeFirstRuns(ways, kRounds);
        const double off = timesOff ? timing.of(2) : ordinaryPerSample * size;
        const double ratio = timing.of(0) / std::min(timing.of(1), off);
        std::printf("%6s  %-17s %10.0f %7.3f s %7.3f s %7.3f s%c %5.2f\n", std::to_string(seed).c_str(),
                    call.name, size, timing.of(0), timing.of(1), off, timesOff ? ' ' : '*', ratio);
        return ratio;
    }

private:
    Way way(const char* kernels) const {
        return {{test::program("ashvm"), file, std::to_string(static_cast<uint64_t>(size))}, kernels};
    }

    // From a run at the present size, and gives one at the last. Start-up and compiling do not grow with the
    // size, so the steps fall short and never far beyond.
    FirstRun growUntilLong(const char* kernels, FirstRun run) {
        while (run.status == 0 && run.seconds < kNearEnough && size < call.mostSize) {
            size = std::min(std::ceil(size * std::min(kWantedSeconds / run.seconds, kMostGrowth)),
                            call.mostSize);
            run = firstRun(way(kernels));
        }
        return run;
    }

    void requireSame(const FirstRun& ordinary, const FirstRun& compiled) const {
        if (ordinary.status < 0 || ordinary.status != compiled.status || ordinary.out != compiled.out)
            throw std::runtime_error("seed " + std::to_string(seed) + " ends otherwise as a kernel:\n" +
                                     ordinary.err + compiled.err);
    }

    const Call& call;
    const uint64_t seed;
    const test::ScratchDir folder;
    const std::string file;
    double size = kFirstSize;
};

} // namespace

void compareOnRandomModels(uint64_t count, uint64_t firstSeed) {
    std::printf("%6s  %-17s %10s %9s %9s %9s  %s\n", "seed", "call", "samples", "default", "always", "off",
                "default over the better");
    Ratios ratios;
    uint64_t raised = 0;
    for (uint64_t done = 0; done < count;) {
        if (const std::optional<double> ratio = RandomModel(firstSeed + done + raised).compare()) {
            ratios.add(*ratio, 1);
            ++done;
        } else if (++raised > kMostRaisedForEach * count) {
            throw std::runtime_error("nearly all random models raise");
        }
    }
    std::printf("* is scaled from a shorter run. Left out, since they raise: %s\n",
                std::to_string(raised).c_str());
    std::printf("random models: %s (target: at most 1.2)\n", ratios.summary().c_str());
}

} // namespace bench
