// A user's kernel as vector code, and one thread's way through a range of its samples.
#pragma once

#include "backends/cpu/team.h"
#include "runtime/backend/result_builder.h"
#include "runtime/backend/vector_code.h"

#include <exception>
#include <mutex>

namespace pyre::cpu {

class VectorKernel final : public LoadedKernel {
public:
    struct alignas(64) CacheLine {
        std::byte bytes[64];
    };
    using Scratch = std::unique_ptr<CacheLine[]>;

    VectorKernel(const ir::Kernel& kernel, const LinkedCode& linked);

    // Arrays have far more room than most samples touch, so fresh memory would cost a piece its page faults.
    Scratch borrowScratch();
    void giveBack(Scratch scratch);

    const VectorCode& code;
    const bool isRisk;
    const bool loops;

private:
    std::shared_ptr<void> owner;
    std::mutex mutex;
    std::vector<Scratch> spare;
    size_t scratchCount = 0;
};

// The lowest sample that is known to have failed, which the threads of a piece share.
class FirstFailure {
public:
    void note(uint64_t sample);
    bool precedes(uint64_t sample) const { return lowest.load(std::memory_order_relaxed) < sample; }

private:
    std::atomic<uint64_t> lowest = UINT64_MAX;
};

class SampleRunner : private VectorRun {
public:
    SampleRunner(VectorKernel& kernel, const ir::Arguments& arguments, FirstFailure& failure, Worker& worker);
    ~SampleRunner();
    SampleRunner(const SampleRunner&) = delete;
    SampleRunner& operator=(const SampleRunner&) = delete;

    // Accounts for every sample from `from` up to `end`.
    void runRange(uint64_t from, uint64_t end, ResultBuilder& builder);

    bool cancelled() const { return isCancelled; }

private:
    struct Progress {
        uint64_t reached; // the samples before it are finished
        bool failedThere; // otherwise it was stopped, unless that is the end
    };

    Progress runUntilFailure(uint64_t from, uint64_t end, double* rows);
    uint64_t lowestLane() const;
    bool keepGoing();
    bool tryWaitingLanes();

    VectorKernel& kernel;
    const ir::Arguments& arguments;
    FirstFailure& failure;
    Worker& worker;
    VectorKernel::Scratch ownScratch;
    std::exception_ptr thrown;
    bool isCancelled = false;

    uint64_t polledBatch = UINT64_MAX; // its first sample
    uint64_t pollsOfBatch = 0;
    uint64_t pollsLeft = UINT64_MAX;
    uint64_t hiddenFailure = UINT64_MAX;
};

} // namespace pyre::cpu
