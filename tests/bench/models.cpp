// The examples beside the same models in C++, Numba, NumPy and JAX, on all cores. Ours is the time of the
// whole process, with its code in the cache. A peer times only its model, after compiling it.
// Arguments pick examples, and peers: cpp, vector, numba, numpy or jax.
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "whole_process.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <sstream>
#include <stdexcept>

namespace {

constexpr int kRounds = 3;
// A slow peer does this part of the work, and its time is scaled. That keeps the benchmark short.
constexpr double kPartForSlowPeers = 0.25;
constexpr const char* kPython = "/usr/bin/python3";

struct Model {
    const char* name;
    long size;
    const char* label;  // the answer follows it in the example's output
    double tolerance;   // relative; each side draws its own random numbers
    int dimensions = 1; // the work is the size to this power

    long sizeOfPart(double part) const {
        return std::lround(static_cast<double>(size) * std::pow(part, 1.0 / dimensions));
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
    std::string key, name;
    bench::Arguments command; // empty if it is not installed
    double part = kPartForSlowPeers;

    // It is run as gpu-check runs it, and takes the median of several runs itself.
    bool isJax() const { return key == "jax"; }
};

Peer inPython(const std::string& module, const std::string& name, const std::string& python = kPython) {
    if (!bench::hasModule(python, module))
        return {module, name, {}};
    return {module, name, {python, test::sourceDir() / "tests/bench/models" / ("with_" + module + ".py")}};
}

struct Report {
    double seconds = 0;
    double answer = 0;
};

double numberAfter(std::string_view label, const std::string& output) {
    return std::stod(output.substr(output.find(label)).substr(label.size()));
}

Report runOurs(const Model& model, long size) {
    const auto start = std::chrono::steady_clock::now();
    const std::string output = bench::outputOf(
        {test::program("ashvm"), test::sourceDir() / "examples" / (std::string(model.name) + ".ash"),
         std::to_string(size)});
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    return {took.count(), numberAfter(model.label, output)};
}

Report runPeer(const Peer& peer, const Model& model) {
    bench::Arguments command = peer.command;
    const std::string size = std::to_string(model.sizeOfPart(peer.part));
    if (peer.isJax()) {
        command.insert(command.end(), {"0", model.name + ("=" + size)});
        const std::string output = bench::outputOf(command);
        return {numberAfter("\"seconds\":", output), numberAfter("\"answer\":", output)};
    }
    command.insert(command.end(), {model.name, size});
    std::istringstream output(bench::outputOf(command));
    Report report;
    output >> report.seconds >> report.answer;
    return report;
}

double secondsOf(const Peer& peer, const Model& model, double ourAnswer) {
    const Report report = runPeer(peer, model);
    if (!(std::abs(ourAnswer / report.answer - 1) <= model.tolerance))
        throw std::runtime_error(std::string(model.name) + " gives " + std::to_string(ourAnswer) + ", but " +
                                 std::to_string(report.answer) + " in " + peer.name);
    return report.seconds / peer.part;
}

// How many times as fast we are, by the key of each peer that ran.
using Gains = std::map<std::string, double>;

// Prints the model's row.
Gains compare(const Model& model, const std::vector<Peer>& peers) {
    const double answerOfPart = runOurs(model, model.sizeOfPart(kPartForSlowPeers)).answer; // fills the cache
    std::vector<double> ours;
    std::map<std::string, std::vector<double>> theirs;
    for (int round = 0; round < kRounds; ++round) {
        const Report whole = runOurs(model, model.size);
        ours.push_back(whole.seconds);
        for (const Peer& peer : peers)
            if (!peer.command.empty() && (round == 0 || !peer.isJax()))
                theirs[peer.key].push_back(
                    secondsOf(peer, model, peer.part == 1 ? whole.answer : answerOfPart));
    }
    std::printf("%-18s %10ld %7.3f s", model.name, model.size, bench::median(ours));
    Gains gains;
    for (const Peer& peer : peers) {
        if (peer.command.empty()) {
            std::printf("  %s skipped", peer.name.c_str());
            continue;
        }
        gains[peer.key] = bench::median(theirs[peer.key]) / bench::median(ours);
        std::printf("  %5.2f times %s", gains[peer.key], peer.name.c_str());
    }
    std::puts("");
    return gains;
}

// Against the fastest of the peers that `keys` has, for each row.
void summarise(const std::vector<Gains>& rows, const bench::Arguments& keys, const char* peer,
               const char* target) {
    std::vector<double> gains;
    for (const Gains& row : rows) {
        double least = INFINITY;
        for (const std::string& key : keys)
            least = std::min(least, row.contains(key) ? row.at(key) : 0);
        gains.push_back(least);
    }
    bench::summariseGains(peer, gains, target);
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
    setenv("XLA_FLAGS", "--xla_cpu_max_isa=AVX2", 1);
    return true;
}

void measure(const bench::Arguments& names) {
    const test::ScratchDir scratch;
    setenv("PYRE_PROFILE", (scratch.path() / "profile.txt").c_str(), 1);
    setenv("PYRE_TARGETS", "cpu", 1);
    setenv("NUMBA_CACHE_DIR", scratch.path().c_str(), 1);
    setenv("PYTHONDONTWRITEBYTECODE", "1", 1);
    setenv("JAX_PLATFORMS", "cpu", 1);
    const std::string suffix = holdPeersToAvx2() ? "_avx2" : "";
    const Peer numba = inPython("numba", "Numba");
    const std::vector<Peer> core = {{"vector", "vectorised C++", {MODEL_VECTOR_PEERS + suffix}, 1},
                                    {"cpp", "C++", {MODEL_PEERS + suffix}},
                                    numba,
                                    inPython("jax", "JAX", test::sourceDir() / "build-conda/jax/bin/python")};
    const std::vector<Peer> everyday = {inPython("numpy", "NumPy"), numba};

    bench::Arguments modelNames;
    for (const Model& model : kCoreModels)
        modelNames.emplace_back(model.name);
    for (const Model& model : kEverydayModels)
        modelNames.emplace_back(model.name);
    const bench::Picks picks(names, {modelNames, {"vector", "cpp", "numba", "numpy", "jax"}});
    const auto compareAll = [&](const auto& models, std::vector<Peer> peers) {
        std::erase_if(peers, [&](const Peer& peer) { return !picks.has(peer.key); });
        std::vector<Gains> rows;
        for (const Model& model : models)
            if (picks.has(model.name) && !peers.empty())
                rows.push_back(compare(model, peers));
        return rows;
    };

    std::puts("users' kernels: size, time, and how many times as fast as each peer");
    const std::vector<Gains> rows = compareAll(kCoreModels, core);
    summarise(rows, {"vector"}, "vectorised C++", "1.15, and none below 0.95");
    summarise(rows, {"cpp"}, "C++", "3 with AVX-512, 2 with AVX2, and none below 1");
    summarise(rows, {"numba"}, "Numba", "5 with AVX-512, 3 with AVX2, and none below 1");
    summarise(rows, {"jax"}, "JAX", "none below 2");
    summarise(compareAll(kEverydayModels, everyday), {"numpy", "numba"}, "the faster of NumPy and Numba",
              "2 with AVX-512, 1.5 with AVX2, and none below 1");
}

} // namespace

int main(int argc, char** argv) {
    return bench::runChecked(measure, argc, argv);
}
