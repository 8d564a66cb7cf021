#include "backends/cpu/operations.h"
#include "backends/cpu/vector_kernel.h"

#include <map>

namespace pyre::cpu {
namespace {

// Samples may be uneven, so there are many tasks, and each goes to the thread that is free.
constexpr uint64_t kTasksPerThread = 64;
constexpr uint64_t kMostTask = 1 << 16;

// Joins the results of tasks, which end in any order. Only a task that still runs leaves a gap, so there are
// never more stretches than threads, and one.
class Stretches {
public:
    void add(uint64_t first, uint64_t end, ResultBuilder&& part) {
        const std::lock_guard lock(mutex);
        auto own = stretches.try_emplace(first, Stretch{end, std::move(part)}).first;
        if (own != stretches.begin() && std::prev(own)->second.end == first)
            absorbNext(--own);
        if (std::next(own) != stretches.end() && std::next(own)->first == end)
            absorbNext(own);
    }

    // Once every task that was taken has been added.
    KernelResult finish(uint64_t end) {
        auto& [reached, builder] = stretches.begin()->second;
        builder.addLeftover({reached, end - reached, Leftover::Cause::Abandoned});
        return std::move(builder.result);
    }

private:
    struct Stretch {
        uint64_t end;
        ResultBuilder builder;
    };

    void absorbNext(std::map<uint64_t, Stretch>::iterator left) {
        const auto right = std::next(left);
        left->second.end = right->second.end;
        left->second.builder.add(right->second.builder.result);
        stretches.erase(right);
    }

    std::mutex mutex;
    std::map<uint64_t, Stretch> stretches;
};

// Tasks are cut at its multiples, so that they are whole nodes of the tree sum.
uint64_t taskSizeFor(const VectorKernel& kernel, uint64_t count, uint64_t threads) {
    const uint64_t least =
        kernel.loops ? std::min(kernel.code.batchLanes, std::bit_ceil(divideRoundingUp(count, threads)))
                     : kTallyTile;
    return std::bit_floor(std::clamp(count / (threads * kTasksPerThread), least, kMostTask));
}

} // namespace

KernelLoad loadKernel(const ir::Kernel& kernel, std::string_view bytes, CodeGenerator& generator) {
    const LinkedCode linked = generator.link(bytes);
    if (!linked.entry)
        return {nullptr, linked.failure};
    if (static_cast<const VectorCode*>(linked.entry)->version != kVectorCodeVersion)
        return {nullptr, "the code was made for another release of Pyre"};
    return {std::make_shared<VectorKernel>(kernel, linked), {}};
}

KernelResult compute(const KernelPiece& piece, const RunContext& context, Processor& processor) {
    if (piece.count == 0)
        return {};
    auto& kernel = static_cast<VectorKernel&>(*piece.code);
    const uint64_t threads = std::max(context.threads, 1U);
    const uint64_t end = piece.first + piece.count;
    const uint64_t taskSize = taskSizeFor(kernel, piece.count, threads);
    const uint64_t firstTask = piece.first / taskSize;
    const uint64_t endTask = divideRoundingUp(end, taskSize);
    std::atomic<uint64_t> nextTask = firstTask;
    FirstFailure failure;
    Stretches stretches;

    // The team's own tasks cannot end early without a cancellation, so each is one thread's share of ours.
    Team team(context, static_cast<double>(piece.count));
    const PieceStatus status =
        team.run(std::min(threads, endTask - firstTask), [&](uint64_t, Worker& worker) {
            SampleRunner runner(kernel, piece.arguments, failure, worker);
            while (!runner.cancelled() && !failure.precedes(end)) {
                const uint64_t task = nextTask.fetch_add(1, std::memory_order_relaxed);
                if (task >= endTask)
                    break;
                const uint64_t from = std::max(task * taskSize, piece.first);
                const uint64_t to = std::min((task + 1) * taskSize, end);
                ResultBuilder builder(piece.arguments.threshold, processor.kernels.tally);
                runner.runRange(from, to, builder);
                stretches.add(from, to, std::move(builder));
            }
        });
    return status == PieceStatus::Done ? stretches.finish(end) : KernelResult{status, {}, {}};
}

} // namespace pyre::cpu
