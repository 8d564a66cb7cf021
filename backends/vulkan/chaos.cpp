#include "backends/vulkan/operations.h"

#include <numeric>

namespace pyre::vulkan {
namespace {

// A step never reverses the order of two magnitudes, and more than halves their distance, so every element
// has settled long before this. More iterations change nothing.
constexpr uint64_t kEnoughIterations = 2000;
constexpr uint64_t kUsualSteps = 42;
constexpr double kWorkPerStep = 8;
// Small enough that the host's copying overlaps the device's work for all but the first and last chunk.
constexpr uint64_t kMostChunkBytes = uint64_t{4} << 20;

} // namespace

void submit(const ChaosPiece& piece, const Run& run) {
    Engine& engine = run.engine;
    Ways ways = run.arithmetic.general;
    ways.fma = Way::Native; // unused
    // A group's results are its elements and its count of steps.
    const uint64_t chunk = std::min(engine.bufferBytes(), kMostChunkBytes) / sizeof(double) /
                           (shaders::kGroupSize + 1) * shaders::kGroupSize;
    for (uint64_t first = run.result.finished; first < piece.count; first += chunk) {
        const uint64_t count = std::min(chunk, piece.count - first);
        const uint64_t groups = blocksFor(count, shaders::kGroupSize);
        Buffer& input = engine.nextUpload(count * sizeof(double));
        {
            const Transfer sending = engine.stream.transfer(Direction::In, count * sizeof(double));
            std::copy_n(piece.input + first, count, static_cast<double*>(input.mapped()));
        }
        Buffer& output = engine.nextReadback((count + groups) * sizeof(double));
        const auto drain = [&stream = engine.stream, &result = run.result, results = output.mapped(),
                            to = piece.output + first, count, groups] {
            const Transfer fetching = stream.transfer(Direction::Out, count * sizeof(double));
            const uint64_t* steps = static_cast<const uint64_t*>(results) + count;
            std::copy_n(static_cast<const double*>(results), count, to);
            result.steps = std::accumulate(steps, steps + groups, result.steps);
            result.finished += count;
        };
        engine.stream.submit(
            {.pipeline = engine.pipelines.get(Shader::Chaos, ways),
             .buffers = {&input, &output},
             .arguments = {static_cast<uint32_t>(count),
                           static_cast<uint32_t>(std::min(piece.iterations, kEnoughIterations))},
             .groups = groups,
             .workPerGroup = kWorkPerStep * shaders::kGroupSize *
                             static_cast<double>(std::min(piece.iterations, kUsualSteps) + 1),
             .shareOfPiece = static_cast<double>(count) / static_cast<double>(piece.count),
             .whenDone = drain});
    }
}

} // namespace pyre::vulkan
