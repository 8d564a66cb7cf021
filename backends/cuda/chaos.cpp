#include "backends/cuda/chaos.h"

#include "backends/cuda/arguments.h"
#include "backends/cuda/images.h"

#include <cstring>

namespace pyre::cuda {
namespace {

// A chunk's count of steps travels in front of its elements, so it needs no transfer of its own. The header
// is a whole cache line long, which keeps a warp's accesses aligned.
constexpr uint64_t kHeaderBytes = 128;

// About 40 steps of about 20 instructions on doubles, two a cycle on the slowest cards.
constexpr uint64_t kCyclesPerElement = 400;

} // namespace

Chaos::Chaos(Engine& engine)
    : engine(engine),
      kernel(kernelOf(engine.context.load(imageFor(engine.card, pyre_cuda_chaos_images)), "chaos")) {}

void Chaos::run(const ChaosPiece& piece, PieceResult& result) {
    if (piece.count == 0)
        return;
    Pipeline& pipeline = engine.pipeline;
    const uint64_t perLaunch = roundUp(engine.card.cyclesPerLaunch() / kCyclesPerElement + 1, kSumThreads);
    uint64_t chunk = 0;
    engine.workspace.reserve([&](Budget budget) {
        chunk = std::min({piece.count, perLaunch, (budget.slotBytes() - kHeaderBytes) / sizeof(double)});
        return Workspace::Needs{.lanes = lanesFor(divideUp(piece.count, chunk)),
                                .inputBytes = kHeaderBytes + chunk * sizeof(double)};
    });

    for (uint64_t first = 0; first < piece.count; first += chunk) {
        const unsigned lane = first / chunk % kLanes;
        const uint64_t count = std::min(chunk, piece.count - first);
        const uint64_t bytes = kHeaderBytes + count * sizeof(double);
        const CUdeviceptr buffer = engine.workspace.input(lane);
        pipeline.upload(lane, buffer, bytes, [&](std::byte* slot) {
            std::memset(slot, 0, kHeaderBytes);
            pipeline.copyWords(slot + kHeaderBytes, piece.input + first, count);
        });
        pipeline.launch(lane,
                        {.kernel = kernel, .blocksX = divideUp(count, kSumThreads), .threads = kSumThreads},
                        ChaosArguments{.data = buffer + kHeaderBytes,
                                       .steps = buffer,
                                       .iterations = piece.iterations,
                                       .count = static_cast<uint32_t>(count)});
        pipeline.download(lane, buffer, bytes, [&, first, count](const std::byte* slot) {
            pipeline.copyWords(piece.output + first, slot + kHeaderBytes, count);
            result.steps += counterIn(slot);
            result.finished += count;
            pipeline.advance(static_cast<double>(count) / static_cast<double>(piece.count));
        });
    }
    pipeline.finish();
}

} // namespace pyre::cuda
