#include "tests/bench/placement/machines.h"

#include "runtime/math/philox.h"

#include <cmath>

namespace simulation {

namespace {

using pyre::Op;

// Latency, bytes a second, then fused multiply-adds, chaos steps and samples a second, then the start.
constexpr Speeds kOneThread{0.1e-6, 12e9, {25e9, 1.5e9, 1e9}};
constexpr Speeds kAllThreads{8e-6, 40e9, {160e9, 10e9, 7e9}};
constexpr Speeds kLaptopCard{150e-6, 10e9, {400e9, 60e9, 40e9}, 0.2};
constexpr Speeds kDataCentreCard{25e-6, 50e9, {15e12, 800e9, 300e9}, 0.5};
constexpr Speeds kIntegratedCard{300e-6, 10e9, {40e9, 3e9, 4e9}, 0.1};
constexpr Speeds kWorkstationCard{60e-6, 20e9, {2e12, 150e9, 25e9}, 0.3};

constexpr double kStreamSeconds = 20;

double cpuSeconds(const Work& work) {
    return std::min(trueSeconds(kOneThread, work), trueSeconds(kAllThreads, work));
}

// A call of a random operation and shape that takes about so long on the CPU.
Work randomCall(double seconds, uint32_t seed, uint64_t index) {
    const Op op = pyre::kOps[static_cast<size_t>(3 * uniform(seed, index, 1))];
    const bool unusual = uniform(seed, index, 2) < 0.25;
    const double which = 3 * uniform(seed, index, 3);
    const auto few = static_cast<uint64_t>(std::exp2(1 + 4 * uniform(seed, index, 4)));
    const auto shaped = [&](double units) {
        if (!unusual || op == Op::MonteCarlo)
            return Work::typical(op, units);
        const double items = std::max(1.0, units / static_cast<double>(few));
        if (op == Op::Chaos)
            return Work::chaos(static_cast<uint64_t>(items), few);
        const auto side = static_cast<uint64_t>(std::sqrt(items));
        return Work::matmul(which < 1 ? few : side, which >= 1 && which < 2 ? few : side,
                            which >= 2 ? few : side);
    };
    double units = seconds * 1e10;
    for (int step = 0; step < 3; ++step)
        units *= seconds / cpuSeconds(shaped(units));
    return shaped(units);
}

void addCalls(std::vector<Work>& stream, double shortest, double longest, double total, uint32_t seed) {
    for (double spent = 0; spent < total; spent += cpuSeconds(stream.back())) {
        const double seconds = shortest * std::pow(longest / shortest, uniform(seed, stream.size(), 0));
        stream.push_back(randomCall(seconds, seed, stream.size()));
    }
}

} // namespace

Machine laptop() {
    return {"laptop", {kOneThread, kAllThreads, kLaptopCard}};
}

Machine dataCentre() {
    return {"data-centre card", {kOneThread, kAllThreads, kDataCentreCard}};
}

Machine integrated() {
    return {"integrated GPU", {kOneThread, kAllThreads, kIntegratedCard}};
}

Machine unequalCards() {
    return {"two unequal cards", {kOneThread, kAllThreads, kLaptopCard, kWorkstationCard}};
}

Machine throttlingCard() {
    return {.name = "throttling card", .targets = laptop().targets, .throttling = 8};
}

Machine noisyLaptop() {
    return {
        .name = "noise and outliers", .targets = laptop().targets, .noise = 0.2, .outlierChance = 1.0 / 500};
}

std::vector<Machine> allMachines() {
    return {laptop(), dataCentre(), integrated(), unequalCards(), throttlingCard(), noisyLaptop()};
}

double trueSeconds(const Speeds& speeds, const Work& work, double slowdown, double residentNumbers) {
    return speeds.latency + (work.traffic() - residentNumbers) * sizeof(double) / speeds.bytesPerSecond +
           slowdown * work.units() / speeds.unitsPerSecond[static_cast<size_t>(work.op)];
}

const char* nameOf(Sizes sizes) {
    return sizes == Sizes::Small ? "small" : sizes == Sizes::Large ? "large" : "mixed";
}

double uniform(uint32_t seed, uint64_t index, uint32_t draw) {
    return pyre::philox({static_cast<uint32_t>(index), draw, 0, 0}, seed)[0] * 0x1p-32;
}

std::vector<Work> makeStream(Sizes sizes, uint32_t seed) {
    std::vector<Work> stream;
    const double share = sizes == Sizes::Mixed ? kStreamSeconds / 3 : kStreamSeconds;
    if (sizes != Sizes::Large)
        addCalls(stream, 1e-6, 200e-6, share, seed);
    if (sizes == Sizes::Mixed)
        addCalls(stream, 200e-6, 0.05, share, seed);
    if (sizes != Sizes::Small)
        addCalls(stream, 0.05, 2, share, seed);
    for (size_t index = stream.size() - 1; index > 0; --index)
        std::swap(stream[index],
                  stream[static_cast<size_t>(uniform(seed, index, 5) * static_cast<double>(index + 1))]);
    return stream;
}

} // namespace simulation
