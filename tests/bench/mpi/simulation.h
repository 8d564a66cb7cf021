// A job on a virtual clock. Rank 0's schedule, its learned rates and the dealer are the real ones.
#pragma once

#include "runtime/cluster/dealer.h"
#include "runtime/placement/schedule.h"

#include <random>

namespace simulated {

struct Network {
    size_t ranks = 1024;
    double latency = 50e-6;       // of a message, one way
    double messageSeconds = 2e-6; // of rank 0's time, for each that it sends or takes
    double bytesPerSecond = 1e9;  // through rank 0
    size_t slowEvery = 10;        // one rank in so many has half the speed
    double noise = 0.1;           // each piece takes up to so much more or less
    size_t stalledRank = 0;       // if not zero, it takes a piece and never answers
};

// A rank at full speed does 10^8 units of work in a second. It knows nothing at first.
class Cluster {
public:
    Cluster(const Network& network, uint64_t seed);

    // These give the call's seconds.
    double call(const pyre::Work& work);
    double callKernel(uint64_t samples) { return call(pyre::Work::kernel(samples, 1)); }

    // With every rank busy all the time.
    double idealSeconds(const pyre::Work& work) const;
    uint64_t unitsFor(double idealSeconds) const;

    // Of the latest call.
    double itemsAway = 0;
    double itemsAtHome = 0;
    uint64_t piecesDealt = 0;

private:
    double speedOf(size_t rank) const;
    double computeSeconds(size_t rank, const pyre::Work& work);
    double pieceSeconds(size_t target, const pyre::Work& piece);
    double deal(const pyre::Work& piece);

    const Network network;
    std::mt19937_64 random;
    pyre::Placer placer;
    pyre::KernelState kernel;
    std::vector<pyre::RankSpeed> speeds;
    std::vector<double> freeAt; // by worker
    double now = 0;
};

} // namespace simulated
