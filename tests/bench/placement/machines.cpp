#include "tests/bench/placement/machines.h"

#include "runtime/math/philox.h"

#include <cmath>

namespace simulation {

namespace {

using pyre::Op;

// Latency, bytes a second, then fused multiply-adds, chaos steps and samples a second, then the start. Last
// come a kernel's instructions a second, the samples that fill the device, and the time to compile.
constexpr Speeds kOrdinaryCalls{0, 12e9, {}, 0, 0.5e9};
constexpr Speeds kOneCore{0.1e-6, 12e9, {25e9, 1.5e9, 1e9}, 0, 10e9, 16, 0.06};
constexpr Speeds kAllCores{8e-6, 40e9, {160e9, 10e9, 7e9}, 0, 70e9, 128, 0.06};
constexpr Speeds kLaptopCard{150e-6, 10e9, {400e9, 60e9, 40e9}, 0.2, 200e9, 5000, 0.2};
constexpr Speeds kDataCentreCard{25e-6, 50e9, {15e12, 800e9, 300e9}, 0.5, 5e12, 34000, 0.2};
constexpr Speeds kIntegratedCard{300e-6, 10e9, {40e9, 3e9, 4e9}, 0.1, 15e9, 2000, 0.4};
constexpr Speeds kWorkstationCard{60e-6, 20e9, {2e12, 150e9, 25e9}, 0.3, 700e9, 20000, 0.2};

constexpr double kStreamSeconds = 20;

double cpuSeconds(const Work& work) {
    return std::min(trueSeconds(kOneCore, work), trueSeconds(kAllCores, work));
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

void addCalls(std::vector<Call>& stream, double shortest, double longest, double total, uint32_t seed) {
    for (double spent = 0; spent < total; spent += cpuSeconds(stream.back().work)) {
        const double seconds = shortest * std::pow(longest / shortest, uniform(seed, stream.size(), 0));
        stream.push_back({randomCall(seconds, seed, stream.size())});
    }
}

std::vector<Call> kernelStream(uint32_t seed) {
    constexpr size_t kFunctions = 6;
    std::vector<Call> stream;
    for (double spent = 0; spent < kStreamSeconds;) {
        const auto draw = [&](uint32_t which) { return uniform(seed, stream.size(), which); };
        const auto function = static_cast<size_t>(kFunctions * draw(1));
        // From 100 to 30,000 instructions a sample, and in one call of ten up to eight times that.
        const double instructions =
            100 * std::pow(300, uniform(seed, function, 6)) * (draw(2) < 0.1 ? 1 + 7 * draw(3) : 1);
        const double seconds = 200e-6 * std::pow(1e4, draw(0));
        const auto samples = static_cast<uint64_t>(seconds * kAllCores.instructionsPerSecond / instructions);
        stream.push_back({Work::kernel(samples, 1), function, instructions});
        spent += seconds;
    }
    return stream;
}

} // namespace

Machine laptop() {
    return {"laptop", {kOrdinaryCalls, kOneCore, kAllCores, kLaptopCard}};
}

Machine dataCentre() {
    return {"data-centre card", {kOrdinaryCalls, kOneCore, kAllCores, kDataCentreCard}};
}

Machine integrated() {
    return {"integrated GPU", {kOrdinaryCalls, kOneCore, kAllCores, kIntegratedCard}};
}

Machine unequalCards() {
    return {"two unequal cards", {kOrdinaryCalls, kOneCore, kAllCores, kLaptopCard, kWorkstationCard}};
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

double trueSeconds(const Machine& machine, size_t target, const Call& call, double slowdown) {
    const Speeds& speeds = machine.targets[target];
    if (call.work.op != Op::Kernel)
        return trueSeconds(speeds, call.work, slowdown);
    const double steps = std::max(call.work.items(), speeds.width) * static_cast<double>(call.work.depth);
    return speeds.latency + slowdown * (target == pyre::kHost ? 1 : call.codeSlowdown) * steps *
                                call.instructions / speeds.instructionsPerSecond;
}

const char* nameOf(Sizes sizes) {
    return std::array{"small", "large", "mixed", "kernels"}[static_cast<size_t>(sizes)];
}

double uniform(uint32_t seed, uint64_t index, uint32_t draw) {
    return pyre::philox({static_cast<uint32_t>(index), draw, 0, 0}, seed)[0] * 0x1p-32;
}

std::vector<Call> makeStream(Sizes sizes, uint32_t seed) {
    if (sizes == Sizes::Kernels)
        return kernelStream(seed);
    std::vector<Call> stream;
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
