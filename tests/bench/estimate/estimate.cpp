// `estimate` against its aims. Arguments pick the parts `four`, `insurer`, `asian`, `ranks` and `gpus`. The
// last is left out unless it is named, since a simulated device needs minutes.
#include "../everyday/first_run.h"
#include "tests/support/scratch.h"
#include "tests/support/transfers.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

namespace {

using bench::Arguments;
using Numbers = std::vector<double>;

constexpr int kRounds = 5;
constexpr const char* kPython = "/usr/bin/python3";

std::string pathOf(const char* file) {
    return test::sourceDir() / "tests/bench/estimate" / file;
}

// Of the words that are numbers.
Numbers numbersIn(std::string text) {
    std::ranges::replace_if(text, [](char c) { return c == '[' || c == ']' || c == ','; }, ' ');
    std::istringstream words(text);
    Numbers numbers;
    for (std::string word; words >> word;) {
        char* end = nullptr;
        if (const double number = std::strtod(word.c_str(), &end); *end == 0)
            numbers.push_back(number);
    }
    return numbers;
}

void require(bool holds, const std::string& problem) {
    if (!holds)
        throw std::runtime_error(problem);
}

bench::FirstRun firstRunOf(Arguments arguments) {
    arguments.insert(arguments.begin(), test::program("ashvm"));
    const bench::FirstRun run = bench::firstRun({arguments});
    require(run.status == 0, arguments[1] + " failed: " + run.err);
    return run;
}

double megabytesOf(const bench::FirstRun& run) {
    return static_cast<double>(run.peakKiB) * 1024 / 1e6;
}

void fourNumbers() {
    const double mean = 50 * std::exp(0.01) + 30 * std::exp(0.065) + 20 * std::exp(0.125);
    const auto estimate = [&](const char* samples) {
        const bench::FirstRun run = firstRunOf({pathOf("four.ash"), "estimate", samples});
        const Numbers found = numbersIn(run.out);
        require(std::abs(found.at(1) - mean) < 0.01 && std::abs(found.at(3) - found.at(4)) < 1e-9,
                "four.ash printed " + run.out);
        return run;
    };
    Numbers ours, risks, ratios, peaks;
    for (int round = 0; round < kRounds; ++round) {
        const Numbers risk = numbersIn(firstRunOf({pathOf("four.ash"), "risk", "1e8"}).out);
        const bench::FirstRun run = estimate("1e8");
        require(numbersIn(run.out)[1] == risk.at(1), "the means differ");
        ratios.push_back(ours.emplace_back(numbersIn(run.out)[0]) / risks.emplace_back(risk[0]));
        peaks.push_back(megabytesOf(run));
    }
    std::printf(
        "1e8 samples of four numbers, two quantiles and shares: %.3f s, monte_carlo_risk %.3f s, ratio %.2f "
        "(target: at most 1.5)\n",
        bench::median(ours), bench::median(risks), bench::median(ratios));
    const bench::FirstRun billion = estimate("1e9");
    std::printf(
        "  peak memory %.0f MB; for 1e9 samples %.0f MB, in %.1f s (target: under 100 MB, and the same)\n",
        bench::median(peaks), megabytesOf(billion), billion.seconds);
}

void insurer() {
    constexpr const char* kYears = "2e6";
    constexpr double kTolerance = 1; // about five standard errors of the difference
    if (!bench::hasModule(kPython, "numba")) {
        std::puts("the insurer's capital: skipped, since Numba is not installed");
        return;
    }
    Numbers ours, theirs, gains;
    for (int round = 0; round < 3; ++round) {
        const bench::FirstRun run =
            firstRunOf({test::sourceDir() / "examples/insurer_capital.ash", "--years", kYears});
        const std::string output = bench::outputOf({kPython, pathOf("with_numba.py"), kYears});
        // Each line of the table ends with its share, and the last is the whole.
        const Numbers table = numbersIn(run.out), peer = numbersIn(output);
        for (size_t line = 0; line < 4; ++line)
            require(std::abs(table.at(3 * line + 2) - peer.at(1 + (line + 1) % 4)) < kTolerance,
                    "the example printed\n" + run.out + "but Numba's time, capital and shares are " + output);
        gains.push_back(theirs.emplace_back(peer[0]) / ours.emplace_back(run.seconds));
    }
    std::printf(
        "the insurer's capital, %s years: %.2f s, Numba %.2f s, %.1f times as fast (target: at least 3)\n",
        kYears, bench::median(ours), bench::median(theirs), bench::median(gains));
}

void asian() {
    // Each way has its seconds, price, stated error, and the spread of its prices.
    const std::string output = firstRunOf({pathOf("asian.ash")}).out;
    const Numbers found = numbersIn(output);
    const double* sobol = &found.at(8);
    require(found.size() == 12 && std::abs(sobol[3] / sobol[2] - 1) < 0.4, "asian.ash printed " + output);
    std::printf("an Asian option of 64 dates, 2^18 Sobol points with a bridge: %.1f ms, %.5f +- %.5f\n",
                sobol[0] * 1e3, sobol[1], sobol[2]);
    for (const size_t way : {0, 1}) {
        const double* other = &found[4 * way];
        require(std::abs(other[1] - sobol[1]) < other[2], "the prices differ: " + output);
        std::printf("  against independent draws %s: %.0f times less error (target: at least 25), %.2f times "
                    "the time "
                    "(target: at most 1.3)\n",
                    way == 0 ? "step by step" : "with a bridge", other[2] / sobol[2], sobol[0] / other[0]);
    }
}

// `launcher` stands before ashvm, and `traceName` is that of the script's own process.
void traffic(const char* what, const Arguments& launcher, Arguments environment, const char* traceName) {
    constexpr double kSampleBytes = 1e8 * 4 * sizeof(double);
    environment.insert(environment.end(),
                       {"PYRE_KERNELS=require", "PYRE_PROFILE=off", "PYRE_TRACE=run.jsonl"});
    for (const char* sampling : {"random", "sobol"}) {
        const test::ScratchDir folder;
        const Arguments script{test::program("ashvm"), test::sourceDir() / "tests/estimate/traffic.ash",
                               "1e8", sampling};
        Arguments command = launcher;
        command.insert(command.end(), script.begin(), script.end());
        const test::Outcome outcome = test::run({command, environment, "", folder.path()});
        const auto bytes = static_cast<double>(
            outcome.status == 0 ? test::bytesReturned(test::readFile(folder.path() / traceName)) : 0);
        if (bytes == 0) {
            std::printf("traffic from %s: skipped, since nothing ran there\n", what);
            return;
        }
        require(outcome.out == bench::outputOf(script), std::string("other bits come from ") + what);
        std::printf(
            "traffic from %s, %s sampling: %.2f%% of the bytes of 1e8 samples (target: at most 1%%)\n", what,
            sampling, 100 * bytes / kSampleBytes);
    }
}

void measure(const Arguments& names) {
    setenv("PYRE_TARGETS", "cpu", 1);
    const bench::Picks picks(names, {{"four", "insurer", "asian", "ranks", "gpus"}});
    if (picks.has("four"))
        fourNumbers();
    if (picks.has("insurer"))
        insurer();
    if (picks.has("asian"))
        asian();
    if (picks.has("ranks") && !bench::isInstalled("mpirun"))
        std::puts("traffic from ranks: skipped, since mpirun is not installed");
    else if (picks.has("ranks"))
        traffic("two ranks", {"mpirun", "-n", "3"}, {"PYRE_MPI=on", "PYRE_TARGETS=mpi", "UCX_TLS=self,sm"},
                "run.rank0.jsonl");
    if (names.empty() || !picks.has("gpus"))
        return;
    traffic("vulkan", {}, {"PYRE_TARGETS=vulkan"}, "run.jsonl");
    traffic("cuda", {}, {"PYRE_TARGETS=cuda"}, "run.jsonl");
}

} // namespace

int main(int argc, char** argv) {
    return bench::runChecked(measure, argc, argv);
}
