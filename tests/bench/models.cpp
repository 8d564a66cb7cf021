// The examples beside the same models in C++, Numba and NumPy, on all cores. Ours is the time of the whole
// process, with its code in the cache. A peer times only its model, after compiling it.
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "whole_process.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <sstream>
#include <stdexcept>

namespace {

constexpr int kRounds = 3;
constexpr double kWorkOverPeers = 4;
constexpr const char* kPython = "/usr/bin/python3";

struct Model {
    const char* name;
    long size;
    const char* label;  // the answer follows it in the example's output
    double tolerance;   // relative; each side draws its own random numbers
    int dimensions = 1; // the work is the size to this power

    // A peer does a part of the work, and its time is scaled. That keeps the benchmark short.
    long sizeForPeers() const {
        return std::lround(static_cast<double>(size) / std::pow(kWorkOverPeers, 1.0 / dimensions));
    }
};

constexpr Model kCoreModels[] = {
    {"option_price", 100000000, "price: ", 2e-3}, {"asian_option", 600000, "price: ", 0.025},
    {"tail_loss", 1200000, "capital: ", 0.025},   {"lyapunov", 50000, "share: ", 2e-3},
    {"lorenz_ensemble", 30000, "z: ", 0.03},      {"mandelbrot", 1200, "area: ", 1e-3, 2}};

constexpr Model kEverydayModels[] = {{"value_at_risk", 1500000, "99%: ", 0.02},
                                     {"one_factor_credit", 200000, "loss: ", 0.03},
                                     {"heston_asian", 1000000, "price: ", 0.02},
                                     {"epidemic", 10000, "share ", 2e-3}};

struct Peer {
    const char* name;
    bench::Arguments command; // empty if it is not installed
};

Peer inPython(const char* name, const char* module) {
    if (test::run({{kPython, "-c", std::string("import ") + module}}).status != 0)
        return {name, {}};
    return {name,
            {kPython, test::sourceDir() / "tests/bench/models" / (std::string("with_") + module + ".py")}};
}

struct Report {
    double seconds = 0;
    double answer = 0;
};

Report runOurs(const Model& model, long size) {
    const auto start = std::chrono::steady_clock::now();
    const std::string output = bench::outputOf(
        {test::program("ashvm"), test::sourceDir() / "examples" / (std::string(model.name) + ".ash"),
         std::to_string(size)});
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    const std::string_view label = model.label;
    return {took.count(), std::stod(output.substr(output.find(label)).substr(label.size()))};
}

double secondsOf(const Peer& peer, const Model& model, double ourAnswer) {
    bench::Arguments command = peer.command;
    command.insert(command.end(), {model.name, std::to_string(model.sizeForPeers())});
    std::istringstream output(bench::outputOf(command));
    Report report;
    output >> report.seconds >> report.answer;
    if (!(std::abs(ourAnswer / report.answer - 1) <= model.tolerance))
        throw std::runtime_error(std::string(model.name) + " gives " + std::to_string(ourAnswer) + ", but " +
                                 std::to_string(report.answer) + " in " + peer.name);
    return report.seconds * kWorkOverPeers;
}

// Prints the model's row, and gives how many times as fast as each peer it is, or 0 where that is missing.
std::vector<double> compare(const Model& model, std::span<const Peer> peers) {
    const double answer = runOurs(model, model.sizeForPeers()).answer; // and it fills the cache
    std::vector<double> ours;
    std::vector<std::vector<double>> gains(peers.size());
    for (int round = 0; round < kRounds; ++round) {
        ours.push_back(runOurs(model, model.size).seconds);
        for (size_t i = 0; i < peers.size(); ++i)
            gains[i].push_back(peers[i].command.empty() ? 0
                                                        : secondsOf(peers[i], model, answer) / ours.back());
    }
    std::printf("%-18s %10ld %7.3f s", model.name, model.size, bench::median(ours));
    std::vector<double> medians(peers.size());
    for (size_t i = 0; i < peers.size(); ++i) {
        medians[i] = bench::median(gains[i]);
        if (medians[i] > 0)
            std::printf("  %5.2f times %s", medians[i], peers[i].name);
        else
            std::printf("  %s skipped", peers[i].name);
    }
    std::puts("");
    return medians;
}

void summarise(const char* peer, const std::vector<double>& gains, const char* target) {
    if (gains.empty() || std::ranges::min(gains) == 0) {
        std::printf("against %s: skipped\n", peer);
        return;
    }
    std::printf("against %s: geometric mean %.2f, least %.2f (target: %s, and none below 1)\n", peer,
                bench::geometricMean(gains), std::ranges::min(gains), target);
}

// True if PYRE_ISA asks for AVX2.
bool holdPeersToAvx2() {
    const char* set = std::getenv("PYRE_ISA");
    if (!set || std::string_view(set) != "avx2")
        return false;
    setenv("NUMBA_CPU_NAME", "haswell", 1);
    setenv("NUMBA_CPU_FEATURES", "+avx2,+fma", 1);
    setenv("NPY_DISABLE_CPU_FEATURES", "AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL", 1);
    setenv("OPENBLAS_CORETYPE", "Haswell", 1);
    return true;
}

void measure(const bench::Arguments& names) {
    const test::ScratchDir scratch;
    setenv("PYRE_PROFILE", (scratch.path() / "profile.txt").c_str(), 1);
    setenv("PYRE_TARGETS", "cpu", 1);
    setenv("NUMBA_CACHE_DIR", scratch.path().c_str(), 1);
    setenv("PYTHONDONTWRITEBYTECODE", "1", 1);
    const auto wanted = [&](const Model& model) {
        return names.empty() || std::ranges::count(names, model.name) > 0;
    };
    const std::string cpp = holdPeersToAvx2() ? MODEL_PEERS "_avx2" : MODEL_PEERS;
    const Peer numba = inPython("Numba", "numba");
    const Peer core[] = {{"C++", {cpp}}, numba};
    const Peer everyday[] = {inPython("NumPy", "numpy"), numba};

    std::puts("users' kernels: size, time, and how many times as fast as each peer");
    std::vector<double> gains[2];
    for (const Model& model : kCoreModels) {
        if (!wanted(model))
            continue;
        const std::vector<double> row = compare(model, core);
        gains[0].push_back(row[0]);
        gains[1].push_back(row[1]);
    }
    summarise("C++", gains[0], "3 with AVX-512, 2 with AVX2");
    summarise("Numba", gains[1], "5 with AVX-512, 3 with AVX2");

    std::vector<double> overFaster;
    for (const Model& model : kEverydayModels)
        if (wanted(model))
            overFaster.push_back(std::ranges::min(compare(model, everyday)));
    summarise("the faster of NumPy and Numba", overFaster, "2 with AVX-512, 1.5 with AVX2");
}

} // namespace

int main(int argc, char** argv) {
    return bench::runChecked(measure, argc, argv);
}
