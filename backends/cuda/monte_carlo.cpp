#include "backends/cuda/monte_carlo.h"

#include "backends/cuda/arguments.h"
#include "backends/cuda/images.h"

namespace pyre::cuda {
namespace {

// A multiprocessor retires 64 integer instructions a cycle, and a pair of samples takes about 100.
constexpr uint64_t kCyclesPerSample = 1;

// Keeps the kernel's counters within 32 bits.
constexpr uint64_t kMostSamplesPerLaunch = uint64_t{1} << 31;

// Enough to fill a multiprocessor; each thread then loops, and pays for the block's sum once.
constexpr uint64_t kBlocksPerMultiprocessor = 8;

} // namespace

MonteCarlo::MonteCarlo(Engine& engine)
    : engine(engine),
      kernel(kernelOf(engine.context.load(imageFor(engine.card, pyre_cuda_monte_carlo_images)),
                      "monte_carlo")) {}

void MonteCarlo::run(const MonteCarloPiece& piece, PieceResult& result) {
    Pipeline& pipeline = engine.pipeline;
    const uint64_t perLaunch =
        std::clamp<uint64_t>(engine.card.cyclesPerLaunch() / kCyclesPerSample, 2, kMostSamplesPerLaunch);
    const uint64_t launches = divideUp(piece.count, perLaunch);
    engine.workspace.reserve([&](Budget) {
        return Workspace::Needs{.lanes = lanesFor(launches), .outputBytes = sizeof(uint64_t)};
    });

    for (uint64_t index = 0; index < launches; ++index) {
        const unsigned lane = index % kLanes;
        const uint64_t count = std::min(perLaunch, piece.count - index * perLaunch);
        const uint64_t blocks = std::min(divideUp(count, uint64_t{2} * kSumThreads),
                                         kBlocksPerMultiprocessor * engine.card.multiprocessors);
        const CUdeviceptr counter = engine.workspace.output(lane);
        pipeline.zero(lane, counter, sizeof(uint64_t));
        pipeline.launch(lane, {.kernel = kernel, .blocksX = blocks, .threads = kSumThreads},
                        MonteCarloArguments{.risky = counter,
                                            .first = piece.first + index * perLaunch,
                                            .bound = piece.bound,
                                            .seed = piece.seed,
                                            .count = static_cast<uint32_t>(count)});
        pipeline.download(lane, counter, sizeof(uint64_t), [&, count](const std::byte* slot) {
            result.risky += counterIn(slot);
            pipeline.advance(static_cast<double>(count) / static_cast<double>(piece.count));
        });
    }
    pipeline.finish();
}

} // namespace pyre::cuda
