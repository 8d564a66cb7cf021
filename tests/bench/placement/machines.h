// Made-up machines, and seeded streams of calls to run on them.
#pragma once

#include "runtime/placement/target.h"

#include <vector>

namespace simulation {

using pyre::Work;

struct Speeds {
    double latency = 0;
    double bytesPerSecond = 0;
    std::array<double, pyre::kOps.size()> unitsPerSecond{};
    double startSeconds = 0;

    // For users' kernels.
    double instructionsPerSecond = 0;
    double width = 1; // fewer samples take as long as this many
    double compileSeconds = 0;
};

constexpr size_t kFirstCard = pyre::kAllThreads + 1;

// One call of a stream.
struct Call {
    Work work;

    // Of a user's function.
    size_t function = 0;
    double instructions = 0; // in each step, with this call's data
    double codeSlowdown = 1; // of compiled code, on any device
    double translationSeconds = 100e-6;
};

struct Machine {
    std::string name;
    std::vector<Speeds> targets; // the host, cpu:1, cpu:all, then the GPUs
    double throttling = 1;       // from the middle of a stream on, the first GPU computes so much slower
    double noise = 0;            // each call's time on each target varies by about this share
    double outlierChance = 0;    // such a call takes a hundred times as long, wherever it runs
};

Machine laptop();
Machine dataCentre();
Machine integrated();
Machine unequalCards();
Machine throttlingCard();
Machine noisyLaptop();
std::vector<Machine> allMachines();

// Without noise. `residentNumbers` are on the device already.
double trueSeconds(const Speeds& speeds, const Work& work, double slowdown = 1, double residentNumbers = 0);
double trueSeconds(const Machine& machine, size_t target, const Call& call, double slowdown = 1);

enum class Sizes { Small, Large, Mixed, Kernels };

const char* nameOf(Sizes sizes);

// Calls of every operation and many shapes, worth 20 s on the CPU. Small ones take 1 to 200 us there, and
// large ones 0.05 to 2 s. A mixed stream spends a third of its time on each, and a third in between.
// A stream of kernels calls six users' functions, for 0.2 ms to 2 s each time and with data of varying cost.
std::vector<Call> makeStream(Sizes sizes, uint32_t seed);

// In [0, 1), and the same for the same arguments on every platform.
double uniform(uint32_t seed, uint64_t index, uint32_t draw);

} // namespace simulation
