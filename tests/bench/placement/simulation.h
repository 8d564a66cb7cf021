// Drives the real placement policy with a virtual clock.
#pragma once

#include "tests/bench/placement/machines.h"

#include "runtime/placement/habit.h"

namespace simulation {

// One process on a machine.
class Process {
public:
    // `profile` is the text that an earlier process left, or empty.
    Process(Machine machine, const std::string& profile, bool sharing, uint32_t seed);

    void call(const Work& work);

    // From the first call to the exit, which waits for any device that is still starting.
    double runAll(const std::vector<Work>& stream);

    std::string profile() const;

    Machine machine;
    pyre::Placer placer;
    double now = 0;
    bool throttled = false;

    // Of the latest call.
    struct Piece {
        size_t target;
        pyre::Region region;
        double began, seconds;
        bool rehearsal = false;
    };
    std::vector<Piece> pieces;

private:
    void grantWishes();
    void passTime(double until);
    double nextDeviceEvent() const;
    void runPieces(pyre::Schedule& schedule, const Work& work);
    std::vector<pyre::Target> gpus() const;

    uint32_t seed;
    uint64_t callIndex = 0;
    pyre::Habits habits;
    uint32_t generation = 0;
    double searchEnds;
    std::vector<double> startEnds;
    std::vector<pyre::DeviceMemory> memories;
};

// Seconds for one stream under each way of choosing, with no sharing of calls.
struct Comparison {
    double allKnowing = 0; // knows each true time, and pays for a start once
    double firstRun = 0, secondRun = 0;
    double alwaysCpu = 0; // on the better number of threads for each call
    double alwaysGpu = 0; // on the better card for the stream
    double threshold = 0; // that card from 2^27 units on, else as alwaysCpu

    double percentLost(double seconds) const { return 100 * (seconds / allKnowing - 1); }
};

Comparison compare(const Machine& machine, const std::vector<Work>& stream, uint32_t seed);

// One call of 10 s on the CPU, from an empty profile, with a GPU ten times as fast.
double longCallSeconds(pyre::Op op);

// How many times as fast a long call is on two equal GPUs as on one, starts included.
double twoDeviceSpeedUp(pyre::Op op);

} // namespace simulation
