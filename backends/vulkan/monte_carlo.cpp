#include "backends/vulkan/operations.h"

#include <numeric>

namespace pyre::vulkan {
namespace {

constexpr uint64_t kSamplesPerGroup = 2 * shaders::kGroupSize * shaders::kPairsPerInvocation;
constexpr uint64_t kMostSamplesPerJob = uint64_t{1} << 31; // the shader numbers them in 32 bits
constexpr double kWorkPerSample = 4;

uint32_t lowWord(uint64_t value) {
    return static_cast<uint32_t>(value);
}

uint32_t highWord(uint64_t value) {
    return static_cast<uint32_t>(value >> 32);
}

} // namespace

void submit(const MonteCarloPiece& piece, const Run& run) {
    Engine& engine = run.engine;
    const uint64_t chunk =
        std::min(kMostSamplesPerJob, engine.bufferBytes() / sizeof(uint32_t) * kSamplesPerGroup);
    run.result.risky = 0;
    for (uint64_t done = 0; done < piece.count;) {
        const uint64_t pair = (piece.first + done) / 2;
        const uint64_t begin = (piece.first + done) % 2;
        const uint64_t count = std::min(chunk - begin, piece.count - done);
        const uint64_t groups = blocksFor(begin + count, kSamplesPerGroup);
        Buffer& output = engine.nextReadback(groups * sizeof(uint32_t));
        const auto drain = [&result = run.result, counts = static_cast<const uint32_t*>(output.mapped()),
                            groups] {
            result.risky = std::accumulate(counts, counts + groups, result.risky);
        };
        engine.stream.submit(
            {.pipeline = engine.pipelines.get(Shader::MonteCarlo, {}),
             .buffers = {&output},
             .arguments = {lowWord(begin), lowWord(begin + count), lowWord(pair), highWord(pair),
                           lowWord(piece.bound), highWord(piece.bound), lowWord(piece.seed),
                           highWord(piece.seed)},
             .groups = groups,
             // Not a whole group's worth for a few samples, whose speed would mislead the pace.
             .workPerGroup = kWorkPerSample * static_cast<double>(std::min(count, kSamplesPerGroup)),
             .shareOfPiece = static_cast<double>(count) / static_cast<double>(piece.count),
             .whenDone = drain});
        done += count;
    }
}

} // namespace pyre::vulkan
