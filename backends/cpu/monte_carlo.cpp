#include "backends/cpu/operations.h"
#include "backends/cpu/team.h"

namespace pyre::cpu {
namespace {

constexpr uint64_t kLeastTask = 1 << 12;
constexpr uint64_t kMostTask = 1 << 18;
constexpr uint64_t kTasksPerThread = 8;
constexpr uint64_t kWorkPerSample = 8;

uint64_t countPlainly(const MonteCarloPiece& piece, uint64_t first, uint64_t count) {
    return count == 0 ? 0 : runReference(MonteCarloPiece{first, count, piece.bound, piece.seed}).risky;
}

} // namespace

// The kernel takes whole vectors of samples, and the reference the few before and after them. Tasks are cut
// at multiples of a power of two, so none crosses a carry into the counter's high word.
PieceResult compute(const MonteCarloPiece& piece, const RunContext& context, Processor& processor) {
    const Kernels& kernels = processor.kernels;
    const uint64_t lanes = kernels.samplesPerVector;
    const uint64_t before = std::min(piece.count, (lanes - piece.first % lanes) % lanes);
    const uint64_t begin = piece.first + before;
    const uint64_t count = (piece.count - before) / lanes * lanes;
    std::atomic<uint64_t> risky = countPlainly(piece, piece.first, before) +
                                  countPlainly(piece, begin + count, piece.count - before - count);

    const uint64_t share = count / (kTasksPerThread * std::max(context.threads, 1U));
    const uint64_t taskSize = std::bit_floor(std::clamp(share, kLeastTask, kMostTask));
    const uint64_t skipped = begin % taskSize;
    Team team(context, static_cast<double>(count) * kWorkPerSample);
    const PieceStatus status =
        team.run(divideRoundingUp(skipped + count, taskSize), [&](uint64_t task, Worker& worker) {
            const uint64_t from = std::max(task * taskSize, skipped) - skipped;
            const uint64_t to = std::min((task + 1) * taskSize - skipped, count);
            risky += kernels.monteCarlo({begin + from, to - from, piece.bound, piece.seed});
            worker.advance((to - from) * kWorkPerSample);
        });
    return {.status = status, .risky = risky};
}

} // namespace pyre::cpu
