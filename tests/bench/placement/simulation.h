// Drives the real placement policy with a virtual clock.
#pragma once

#include "tests/bench/placement/machines.h"

#include "runtime/placement/decision_cache.h"
#include "runtime/profile/profile.h"

#include <functional>
#include <map>

namespace simulation {

// One process on a machine.
class Process {
public:
    // `profile` is the text that an earlier process left, or empty.
    Process(Machine machine, const std::string& profile, bool sharing, uint32_t seed);

    // Gives the call's seconds. It ends early if a sample raises an error.
    double call(const Call& call);

    // From the first call to the exit, which waits for any device that is still starting.
    double runAll(const std::vector<Call>& stream);

    std::string profile() const;

    // A device's code for a function.
    pyre::KernelOnTarget& codeOf(size_t function, size_t target);

    Machine machine;
    pyre::Placer placer;
    double now = 0;
    bool throttled = false;
    unsigned compiles = 0;

    // For users' functions.
    bool needsCode = false;
    uint64_t raising =
        UINT64_MAX;       // this sample fails on a device, and raises on the host; later ones never end
    uint64_t tooLong = 0; // leading samples of each GPU's piece

    // Of the latest call.
    struct Piece {
        pyre::Assignment assignment;
        double began, seconds;
        double itemsDone = 0;
    };
    std::vector<Piece> pieces;
    double itemsOn(size_t target) const;
    double predicted = -1;

private:
    struct Function {
        pyre::KernelState kernel;
        pyre::FunctionHistory history;
    };

    Function& functionOf(size_t number);
    void startRequested();
    void passTime(double until);
    double nextEvent() const;
    double secondsOf(const pyre::Assignment& assignment, const Call& call) const;
    bool land(pyre::Schedule& schedule, Piece& piece);
    void runPieces(pyre::Schedule& schedule, const Call& call);
    std::vector<pyre::Target> gpus();

    uint32_t seed;
    uint64_t callIndex = 0;
    pyre::Profile remembered;
    pyre::DecisionCache decisions;
    uint32_t generation = 0;
    std::map<size_t, Function> functions;
    std::multimap<double, std::function<void()>> events; // the ends of a search, of starts and of compiling
};

// Seconds for one stream under each way of choosing, with no sharing of calls.
struct Comparison {
    double allKnowing = 0; // knows each true time, and pays for a start and for each function's code once
    double firstRun = 0, secondRun = 0;
    double alwaysCpu = 0; // on the better number of threads for each call
    double alwaysGpu = 0; // on the better card for the stream
    double threshold = 0; // that card from 2^27 units on, else as alwaysCpu

    double percentLost(double seconds) const { return 100 * (seconds / allKnowing - 1); }
};

Comparison compare(const Machine& machine, const std::vector<Call>& stream, uint32_t seed);

// One call of 10 s on the CPU, from an empty profile, with a GPU ten times as fast.
double longCallSeconds(pyre::Op op);

// How many times as fast a long call is on two equal GPUs as on one, starts included.
double twoDeviceSpeedUp(pyre::Op op);

} // namespace simulation
