#include "backends/cpu/operations.h"
#include "backends/cpu/team.h"

namespace pyre::cpu {
namespace {

// Whole groups for every kernel. An element settles within some forty steps, so a task is always short.
constexpr uint64_t kGrain = 320;
constexpr uint64_t kMostGrainsPerTask = 64;
constexpr uint64_t kTasksPerThread = 8;
constexpr uint64_t kWorkPerElement = 64;

} // namespace

PieceResult compute(const ChaosPiece& piece, const RunContext& context, Processor& processor) {
    const Kernels& kernels = processor.kernels;
    if (piece.count <= kGrain)
        return {.steps = kernels.chaos(piece)};

    const uint64_t grains = piece.count / kGrain / (kTasksPerThread * std::max(context.threads, 1U));
    const uint64_t taskSize = kGrain * std::clamp<uint64_t>(grains, 1, kMostGrainsPerTask);
    std::atomic<uint64_t> steps = 0;
    Team team(context, static_cast<double>(piece.count) * kWorkPerElement);
    const PieceStatus status =
        team.run(divideRoundingUp(piece.count, taskSize), [&](uint64_t task, Worker& worker) {
            const uint64_t first = task * taskSize;
            const uint64_t count = std::min(taskSize, piece.count - first);
            steps += kernels.chaos({piece.input + first, piece.output + first, count, piece.iterations});
            worker.advance(count * kWorkPerElement);
        });
    const uint64_t finished =
        status == PieceStatus::Done ? 0 : std::min(piece.count, team.tasksStarted() * taskSize);
    return {.status = status, .steps = steps, .finished = finished};
}

} // namespace pyre::cpu
