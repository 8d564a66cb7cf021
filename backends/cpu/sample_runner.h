// One thread's way through ranges of a kernel's samples.
#pragma once

#include "backends/cpu/scratch.h"
#include "backends/cpu/team.h"
#include "backends/cpu/vector_kernel.h"
#include "runtime/backend/result_builder.h"

#include <exception>

namespace pyre::cpu {

// Refilled lanes run empty at the end of each run, so theirs are long.
constexpr uint64_t kRefilledTile = 1 << 16;

class LowestSample {
public:
    void note(uint64_t sample);
    bool precedes(uint64_t sample) const { return lowest.load(std::memory_order_relaxed) < sample; }

private:
    std::atomic<uint64_t> lowest = UINT64_MAX;
};

// What the threads of a piece share.
struct SharedPiece {
    VectorKernel& kernel;
    const ir::Arguments& arguments;
    unsigned threads;
    size_t mostHandOvers = ResultBuilder::mostHandOvers(arguments.reduction);
    LowestSample failure{}; // no later sample is worth going on with
    LowestSample handOver{};
    std::atomic<uint64_t> handOvers = 0; // ranges

    bool isCrowded() const { return handOvers.load(std::memory_order_relaxed) >= mostHandOvers; }
};

class SampleRunner : private VectorRun {
public:
    SampleRunner(SharedPiece& piece, Worker& worker);

    // Accounts for every sample from `from` up to `end`.
    void runRange(uint64_t from, uint64_t end, ResultBuilder& builder);

    bool cancelled() const { return isCancelled; }

private:
    enum class Halt { None, Failed, TooLong, Stopped };

    struct Progress {
        uint64_t reached; // the samples before it are finished or handed over
        Halt halt;        // what became of that one
    };

    double* roomForOutcomes(uint64_t samples);
    Progress runTile(uint64_t from, uint64_t end, double* rows);
    void settle(uint64_t from, uint64_t end, const double* rows, ResultBuilder& builder);
    bool useCode(const VectorCode& wanted, uint64_t leastRoom = 0);
    void waitFor(VectorForm form, double seconds);
    const VectorCode* await(VectorForm form);
    bool fitScratch(const VectorCode& wanted, uint64_t leastRoom);

    uint64_t runningLanes() const;
    uint64_t firstUnfinished() const;
    uint64_t firstRunning() const;
    bool keepGoing();
    void measure();
    bool tryWaitingLanes();

    SharedPiece& piece;
    VectorKernel& kernel;
    Worker& worker;
    const VectorCode* code = nullptr;
    bool isFree = true; // to change the code
    Scratch ownScratch;
    std::vector<double> outcomes; // of a risk model's tile
    std::vector<uint64_t> tileSites;
    std::exception_ptr thrown;
    bool isCancelled = false;
    bool waitedForRefills = false;

    uint64_t tileCount = 0;
    Usage usage;
    double measuredFrom = 0; // 0 before the first poll
    uint64_t polledSample = UINT64_MAX;
    uint64_t pollsOfSample = 0;
    uint64_t pollsLeft = UINT64_MAX;
    std::optional<Progress> cut; // where a poll wants the tile to end, or to begin again
};

} // namespace pyre::cpu
