// The job for each shader. The stream cuts a job into submissions by its work, in units of one multiply-add.
#include "backends/vulkan/engine.h"

#include <bit>
#include <cstring>

namespace pyre::vulkan {
namespace {

using gpu::divideUp;

static_assert(gpu::kGroupThreads == shaders::kGroupSize && gpu::kGauges == shaders::kGauges &&
              gpu::kSamplesPerSummingThread == shaders::kSamplesPerSummingThread);
static_assert(gpu::kMeasuresAtOnce == shaders::kMeasuresAtOnce &&
              gpu::kMeasuresAtOnce * gpu::kGroupThreads * sizeof(double) <= shaders::kSharedBytes);
static_assert(gpu::kNodeWords == shaders::kNodeWords && gpu::kGateWords == shaders::kGateWords &&
              gpu::kCountGate == shaders::kCountGate && gpu::kSumGate == shaders::kSumGate);
static_assert(gpu::kSumStep == shaders::kSumStep && gpu::kCollectStep == shaders::kCollectStep &&
              gpu::kFoldStep == shaders::kFoldStep && gpu::kKeptWords == shaders::kKeptWords &&
              gpu::kLackedRoom == shaders::kLackedRoom && gpu::kFirstCell == shaders::kFirstCell);
static_assert(gpu::kGroupThreads * sizeof(gpu::Node) <= shaders::kSharedBytes);

constexpr uint64_t kDepthOfOverhead = 8; // what a group of matmul costs beyond its chains

// A step of chaos never reverses the order of two magnitudes, and more than halves their distance, so every
// element has settled long before this. More iterations change nothing.
constexpr uint64_t kEnoughIterations = 2000;
constexpr uint64_t kUsualSteps = 42;
constexpr double kWorkPerStep = 8;

constexpr uint64_t kSamplesPerGroup = 2 * shaders::kGroupSize * shaders::kPairsPerInvocation;
constexpr uint64_t kMostSamplesPerJob = uint64_t{1} << 31; // the shader numbers them in 32 bits
constexpr double kWorkPerSample = 4;

uint32_t lowWord(uint64_t value) {
    return static_cast<uint32_t>(value);
}

uint32_t highWord(uint64_t value) {
    return static_cast<uint32_t>(value >> 32);
}

// Words of 64 bits are aligned, so they follow a gap after `firstGroup`.
template <typename Fields>
ShaderArguments packed(const Fields& fields) {
    static_assert(sizeof fields <= sizeof(ShaderArguments) - sizeof(uint32_t));
    ShaderArguments arguments{};
    std::memcpy(&arguments[1], &fields, sizeof fields);
    return arguments;
}

} // namespace

bool Engine::hasExtremes(const double* values, uint64_t count) const {
    if (arithmetic.moderateFma == arithmetic.general.fma)
        return false;
    constexpr uint64_t kLeast = uint64_t{1023 - kModerateExponent} << 53;
    constexpr uint64_t kSpan = uint64_t{2} * kModerateExponent << 53;
    bool extreme = false;
    for (uint64_t i = 0; i < count; ++i) {
        const uint64_t withoutSign = std::bit_cast<uint64_t>(values[i]) << 1;
        extreme |= withoutSign != 0 && withoutSign - kLeast >= kSpan;
    }
    return extreme;
}

// c is in the host's memory, so only the last step writes there.
void Engine::launchMatmul(unsigned /*lane*/, const gpu::MatmulStep& step) {
    using shaders::kMatmulTile;
    if (!step.last)
        grow(carried, Residence::Device, step.rows * step.columns * sizeof(double));
    Buffer* output = step.last ? find(step.c) : &carried;
    const Method fma = step.extremes ? arithmetic.general.fma : arithmetic.moderateFma;
    stream.submit(
        {.pipeline = pipelines.get(Shader::Matmul, {.fma = fma}),
         .buffers = {find(step.a), find(step.b), step.first ? output : &carried, output},
         .arguments = {lowWord(step.rows), lowWord(step.depth), lowWord(step.columns), !step.first},
         .groups = divideUp(step.rows, kMatmulTile) * divideUp(step.columns, kMatmulTile),
         .workPerGroup = static_cast<double>((step.depth + kDepthOfOverhead) * kMatmulTile * kMatmulTile),
         .shareOfPiece = step.shareOfPiece});
}

void Engine::launchChaos(unsigned /*lane*/, gpu::BufferId input, gpu::BufferId output, uint64_t count,
                         uint64_t iterations) {
    Methods methods = arithmetic.general;
    methods.fma = Method::Native; // unused
    const auto steps = static_cast<double>(std::min(iterations, kUsualSteps) + 1);
    stream.submit({.pipeline = pipelines.get(Shader::Chaos, methods),
                   .buffers = {find(input), find(output)},
                   .arguments = {lowWord(count), lowWord(std::min(iterations, kEnoughIterations))},
                   .groups = divideUp(count, shaders::kGroupSize),
                   .workPerGroup = kWorkPerStep * shaders::kGroupSize * steps});
}

gpu::Batch Engine::launchMonteCarlo(unsigned /*lane*/, const MonteCarloPiece& samples, gpu::BufferId counts,
                                    uint64_t mostGroups) {
    Pipeline& pipeline = pipelines.get(Shader::MonteCarlo, {});
    // Not a whole group's worth for a few samples, whose speed would mislead the pace.
    const double work = kWorkPerSample * static_cast<double>(std::min(samples.count, kSamplesPerGroup));
    const uint64_t most = std::min(std::min(mostGroups, pipeline.pace.groupsAtOnce(work)) * kSamplesPerGroup,
                                   kMostSamplesPerJob);
    const uint64_t pair = samples.first / 2, begin = samples.first % 2;
    const uint64_t count = std::min(most - begin, samples.count);
    const uint64_t groups = divideUp(begin + count, kSamplesPerGroup);
    stream.submit({.pipeline = pipeline,
                   .buffers = {find(counts)},
                   .arguments = {lowWord(begin), lowWord(begin + count), lowWord(pair), highWord(pair),
                                 lowWord(samples.bound), highWord(samples.bound), lowWord(samples.seed),
                                 highWord(samples.seed)},
                   .groups = groups,
                   .workPerGroup = work});
    return {count, groups};
}

void Engine::launchProbe(Methods methods, gpu::BufferId operands, gpu::BufferId answers, uint64_t count) {
    stream.submit({.pipeline = pipelines.get(Shader::Probe, methods),
                   .buffers = {find(operands), find(answers)},
                   .arguments = {lowWord(count)},
                   .groups = divideUp(count, shaders::kGroupSize),
                   .workPerGroup = 4 * shaders::kGroupSize});
}

Pipeline& Engine::pipelineOf(gpu::Program& program) {
    return programs.get(program,
                        [&] { return Pipeline{pipelines.build(spirvWordsOf(program.bytes), {}), Pace(1)}; });
}

void Engine::launchKernel(unsigned /*lane*/, gpu::Program& program, const gpu::Launch& launch,
                          const gpu::KernelBuffers& ids) {
    stream.submit({.pipeline = pipelineOf(program),
                   .buffers = {find(ids.results), find(ids.resident), find(ids.input), find(ids.scratch)},
                   .arguments = packed(launch.arguments),
                   .groups = launch.groups()});
    if (!launch.summed)
        return;
    const Methods methods = arithmetic.kernels.value_or(Methods{});
    const Methods used{.add = methods.add, .multiply = methods.multiply};
    gpu::ReduceArguments sums = launch.reduce;
    stream.submit({.pipeline = pipelines.get(Shader::TreeSum, used),
                   .buffers = {find(ids.results), find(ids.sums)},
                   .arguments = packed(std::array<int64_t, 3>{launch.thresholdRank, 0, sums.columns}),
                   .groups = sums.nodes() * sums.columns});
    for (; sums.hasPlan() && sums.step < gpu::kSteps; ++sums.step)
        stream.submit({.pipeline = pipelines.get(Shader::Reduce, used),
                       .buffers = {find(ids.results), find(ids.sums), find(ids.resident), find(ids.results)},
                       .arguments = packed(sums),
                       .groups = sums.groupsOfStep()});
}

} // namespace pyre::vulkan
