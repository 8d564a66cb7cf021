// What a user's kernel costs besides its samples: its first call, also when it is long, memory, and the step
// from one thread to two.
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "whole_process.h"

#include <cstdio>
#include <stdexcept>

namespace {

constexpr int kRounds = 5;

// Its arguments are the samples and the days. A price has no drift, so the mean loss is 0.
const char* const kModel = R"(
    local vol = 0.2;
    local days = num(argv()[2]);
    local loss = forge () {
        local price = 100;
        local day = 0;
        during day < days {
            price *= exp(-vol * vol / (2 * days) + vol * sqrt(1 / days) * random_normal());
            day++;
        }
        yield 100 - price;
    };
    local start = clock();
    local risk = monte_carlo_risk(num(argv()[1]), 25, 42, loss);
    say exact(clock() - start);
    assert(abs(risk.mean) < 4 * risk.mean_error and pyre_last().kernel);
)";

struct Run {
    double seconds;
    long peakKiB;
};

Run runModel(const test::ScratchDir& cache, const char* samples, const char* days, const char* setting) {
    const test::Outcome outcome = test::run(
        {{test::program("ashvm"), cache.write("model.ash", kModel), samples, days},
         {"PYRE_PROFILE=" + (cache.path() / "profile.txt").string(), "PYRE_KERNELS=always", setting}});
    if (outcome.status != 0)
        throw std::runtime_error("the model failed: " + outcome.err);
    return {std::stod(outcome.out), outcome.peakKiB};
}

void measureFirstCalls() {
    std::vector<double> fresh;
    std::vector<double> cached;
    for (int round = 0; round < kRounds; ++round) {
        const test::ScratchDir cache;
        fresh.push_back(runModel(cache, "1000", "252", "PYRE_TARGETS=cpu").seconds);
        cached.push_back(runModel(cache, "1000", "252", "PYRE_TARGETS=cpu").seconds);
    }
    std::printf("first call of a new kernel: %.0f ms (target: under 150)\n", bench::median(fresh) * 1e3);
    std::printf("first call, from the cache: %.1f ms (target: under 15)\n", bench::median(cached) * 1e3);
}

double secondsToCompile(const std::string& statement, int copies) {
    std::string script = "forge model() { local x = random(); local y = 0;\n";
    for (int copy = 0; copy < copies; ++copy)
        script += "y += " + std::to_string(copy) + "e-4; " + statement + "\n";
    script +=
        "yield y; } local start = clock(); monte_carlo_risk(64, 1, 1, model); say exact(clock() - start);";
    std::vector<double> seconds;
    for (int round = 0; round < kRounds; ++round) {
        const test::Outcome outcome =
            test::run({{test::program("ashvm"), "-"}, {"PYRE_PROFILE=off", "PYRE_KERNELS=require"}, script});
        if (outcome.status != 0)
            throw std::runtime_error("the long model failed: " + outcome.err);
        seconds.push_back(std::stod(outcome.out));
    }
    return bench::median(seconds);
}

void measureLongKernels() {
    struct Kind {
        const char *name, *statement;
        int copies;
    };
    for (const auto& [name, statement, copies] :
         {Kind{"math calls", "x = sin(x + y); y += x;", 250}, Kind{"draws", "y += x * random_normal();", 250},
          Kind{"branches", "given x > y { x -= y / 7; } otherwise { y -= x / 3; }", 250},
          Kind{"loops", "each k in range(3 + floor(2 * x)) { y += k * x; }", 50}})
        std::printf("first call with %d %s: %.2f s; with four times as many: %.2f s (target: linear)\n",
                    copies, name, secondsToCompile(statement, copies),
                    secondsToCompile(statement, 4 * copies));
}

void measure(const bench::Arguments&) {
    measureFirstCalls();
    measureLongKernels();

    const test::ScratchDir cache;
    runModel(cache, "1000", "1", "PYRE_TARGETS=cpu");
    const long few = runModel(cache, "1e6", "1", "PYRE_TARGETS=cpu").peakKiB;
    const long many = runModel(cache, "1e9", "1", "PYRE_TARGETS=cpu").peakKiB;
    std::printf("peak memory: %ld KiB for 1e6 samples, %ld KiB for 1e9 (target: the same)\n", few, many);

    std::vector<double> gains;
    for (int round = 0; round < kRounds; ++round) {
        const double one = runModel(cache, "2e6", "252", "PYRE_THREADS=1").seconds;
        gains.push_back(one / runModel(cache, "2e6", "252", "PYRE_THREADS=2").seconds);
    }
    std::printf("two threads against one: %.2f times as fast (target: 1.8)\n", bench::median(gains));
}

} // namespace

int main(int argc, char** argv) {
    setenv("PYRE_TARGETS", "cpu", 1);
    return bench::runChecked(measure, argc, argv);
}
