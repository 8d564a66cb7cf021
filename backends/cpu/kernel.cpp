#include "backends/cpu/operations.h"
#include "backends/cpu/sample_runner.h"

#include <map>

namespace pyre::cpu {
namespace {

// Samples may be uneven, so there are many tasks, and each goes to the thread that is free.
constexpr uint64_t kTasksPerThread = 64;
constexpr uint64_t kMostTask = 1 << 16;
constexpr uint64_t kLeastRefills = 8;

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
        left->second.builder.add(std::move(right->second.builder.result));
        stretches.erase(right);
    }

    std::mutex mutex;
    std::map<uint64_t, Stretch> stretches;
};

// Hands out the samples of a piece in order, as whole nodes of the tree sum where it can.
class Tasks {
public:
    Tasks(const VectorKernel& kernel, const KernelPiece& piece, uint64_t threads)
        : kernel(kernel), threads(threads), count(piece.count), end(piece.first + piece.count),
          next(piece.first) {}

    uint64_t atMost() const { return divideRoundingUp(count, sizeFor(count)); }

    // Empty when none is left.
    std::pair<uint64_t, uint64_t> take() {
        uint64_t from = next.load(std::memory_order_relaxed), to = end;
        do {
            const uint64_t size = sizeFor(end - from);
            to = std::min(refills() ? from + size : (from / size + 1) * size, end);
        } while (!next.compare_exchange_weak(from, to, std::memory_order_relaxed));
        return {from, to};
    }

private:
    bool refills() const { return kernel.codeFor(count).form == VectorForm::Refilled; }

    uint64_t sizeFor(uint64_t left) const {
        const uint64_t lanes = kernel.codeFor(count).batchLanes, each = divideRoundingUp(count, threads);
        // Each task ends with its longest samples alone. Where those are very long, that costs more than a
        // thread that is done early.
        if (refills() && kernel.hasLongTails)
            return divideRoundingUp(each, divideRoundingUp(each, kRefilledTile));
        if (refills())
            return std::min(std::clamp(left / (2 * threads), kLeastRefills * lanes, kRefilledTile), each);
        const uint64_t least = kernel.loops ? std::min(lanes, std::bit_ceil(each)) : kTallyTile;
        return std::bit_floor(std::clamp(count / (threads * kTasksPerThread), least, kMostTask));
    }

    const VectorKernel& kernel;
    const uint64_t threads, count, end;
    std::atomic<uint64_t> next;
};

} // namespace

KernelLoad loadKernel(const ir::Kernel& kernel, const std::string& target, std::string_view bytes,
                      CodeGenerator& generator) {
    const LinkedCode linked = generator.link(bytes);
    if (!vectorCodeIn(linked))
        return {nullptr, linked.entry ? "the code was made for another release of Pyre" : linked.failure};
    return {std::make_shared<VectorKernel>(kernel, target, linked), {}};
}

KernelResult compute(const KernelPiece& piece, const RunContext& context, Processor& processor) {
    if (piece.count == 0)
        return {};
    auto& kernel = static_cast<VectorKernel&>(*piece.code);
    const uint64_t end = piece.first + piece.count;
    kernel.beginPiece(piece.count);
    Tasks tasks(kernel, piece, std::max(context.threads, 1U));
    const auto threads = static_cast<unsigned>(std::clamp<uint64_t>(context.threads, 1, tasks.atMost()));
    SharedPiece shared{kernel, piece.arguments, threads};
    Stretches stretches;

    // The team's own tasks cannot end early without a cancellation, so each is one thread's share of ours.
    Team team(context, static_cast<double>(piece.count));
    const PieceStatus status = team.run(threads, [&](uint64_t, Worker& worker) {
        SampleRunner runner(shared, worker);
        while (!runner.cancelled() && !shared.failure.precedes(end) && !shared.isCrowded()) {
            const auto [from, to] = tasks.take();
            if (from == to)
                break;
            ResultBuilder builder(piece.arguments.reduction, processor.kernels.tiles);
            runner.runRange(from, to, builder);
            stretches.add(from, to, std::move(builder));
        }
    });
    KernelResult result = status == PieceStatus::Done ? stretches.finish(end) : KernelResult{status, {}, {}};
    result.tellingShare = kernel.endPiece();
    return result;
}

} // namespace pyre::cpu
