// Loads the kernels, and sizes their launches from the card's clock.
#include "backends/cuda/arguments.h"
#include "backends/cuda/engine.h"
#include "backends/cuda/images.h"

namespace pyre::cuda {
namespace {

using gpu::divideUp;
using gpu::kGroupThreads;
using gpu::roundUp;

// Multiply-adds on doubles that a multiprocessor does in a cycle, at the least. A user's kernel is expected
// to burn as much fuel.
constexpr uint64_t kFastFmasPerCycle = 32;
constexpr uint64_t kSlowFmasPerCycle = 2;

// About 40 steps of about 20 instructions on doubles, two a cycle on the slowest cards.
constexpr uint64_t kCyclesPerChaosElement = 400;

// A multiprocessor retires 64 integer instructions a cycle, and a pair of samples takes about 100.
constexpr uint64_t kCyclesPerSample = 1;
// Keeps the kernel's counters within 32 bits.
constexpr uint64_t kMostSamplesPerLaunch = uint64_t{1} << 31;
// Enough to fill a multiprocessor; each thread then loops, and pays for the block's sum once.
constexpr uint64_t kBlocksPerMultiprocessor = 8;

CUfunction kernelOf(CUmodule module, const char* name) {
    CUfunction kernel = nullptr;
    PYRE_CUDA_CALL(cuModuleGetFunction, &kernel, module, name);
    return kernel;
}

} // namespace

template <typename Arguments>
void Engine::enqueue(unsigned lane, const Kernel& kernel, uint64_t blocksX, uint64_t blocksY,
                     Arguments arguments) {
    void* parameter = &arguments;
    PYRE_CUDA_CALL(cuLaunchKernel, kernel.function, static_cast<unsigned>(blocksX),
                   static_cast<unsigned>(blocksY), 1, kernel.threads, 1, 1, kernel.sharedBytes,
                   lanes[lane].stream, &parameter, nullptr);
}

CUmodule Engine::load(const void* image) {
    return PYRE_CUDA_MAKE(context, cuModuleLoadData, cuModuleUnload, image);
}

void Engine::loadKernels() {
    // Nothing in generated code depends on the card, so one text serves them all.
    description.codeTarget = {"llvm", "ptx sm_75 layout=" + std::to_string(gpu::kLayoutVersion)};
    description.speed = {uint64_t{card.multiprocessors} * kGroupThreads,
                         static_cast<double>(card.cyclesPerSecond * card.multiprocessors) *
                             (card.fastDoubles ? kFastFmasPerCycle : kSlowFmasPerCycle)};
    description.notes = "compute capability " + card.capabilityText + "; " + chooseMatmul();
    limits.chaosElements = roundUp(card.cyclesPerLaunch() / kCyclesPerChaosElement + 1, kGroupThreads);
    chaos = {kernelOf(load(imageFor(card, pyre_cuda_chaos_images)), "chaos")};
    monteCarlo = {kernelOf(load(imageFor(card, pyre_cuda_monte_carlo_images)), "monte_carlo")};
}

// Returns which kernel it chose, and why.
const char* Engine::chooseMatmul() {
    CUmodule module = load(imageFor(card, pyre_cuda_matmul_images));
    const Kernel fma{kernelOf(module, "matmul_fma"), kMatmulThreads, 2 * sizeof(MatmulStage<kFmaTileRows>),
                     kFmaTileRows};
    matmul = fma;
    // Where doubles are slow, the tensor cores are no faster at them.
    if (card.capability < 80 || !card.fastDoubles)
        return "matmul by fused multiply-adds";

    const Kernel tensor{kernelOf(module, "matmul_tensor"), kMatmulThreads,
                        2 * sizeof(MatmulStage<kTensorTileRows>), kTensorTileRows};
    PYRE_CUDA_CALL(cuFuncSetAttribute, tensor.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   static_cast<int>(tensor.sharedBytes));
    const bool agrees = givesSameBits(fma, tensor);
    matmul = agrees ? tensor : fma;
    return agrees ? "matmul on tensor cores, which gave the same bits as fused multiply-adds"
                  : "matmul by fused multiply-adds, since the tensor cores gave other bits";
}

// On a card with slow doubles one tile is too much for one launch. It is cut along k, and c carries on.
void Engine::launchMatmul(unsigned lane, const gpu::MatmulStep& step) {
    const uint64_t blocksX = divideUp(step.rows, matmul.tileRows),
                   blocksY = divideUp(step.columns, kTileColumns);
    const uint64_t fmas = card.cyclesPerLaunch() * (card.fastDoubles ? kFastFmasPerCycle : kSlowFmasPerCycle);
    const uint64_t blocks = roundUp(blocksX * blocksY, card.multiprocessors);
    const uint64_t stride = roundUp(fmas / (blocks * matmul.tileRows * kTileColumns) + 1, kTileDepth);

    const auto pitch = static_cast<uint32_t>(roundUp(step.columns, kPitchUnit));
    for (uint64_t done = 0; done < step.depth; done += stride) {
        enqueue(lane, matmul, blocksX, blocksY,
                MatmulArguments{.a = step.a + done * sizeof(double),
                                .b = step.b + step.bOffset + done * pitch * sizeof(double),
                                .c = step.c,
                                .aPitch = static_cast<uint32_t>(roundUp(step.depth, kPitchUnit)),
                                .bPitch = pitch,
                                .cPitch = pitch,
                                .m = static_cast<uint32_t>(step.rows),
                                .k = static_cast<uint32_t>(std::min(stride, step.depth - done)),
                                .n = static_cast<uint32_t>(step.columns),
                                .carry = !step.first || done > 0});
    }
}

void Engine::launchChaos(unsigned lane, gpu::BufferId input, gpu::BufferId output, uint64_t count,
                         uint64_t iterations) {
    enqueue(lane, chaos, divideUp(count, kGroupThreads), 1,
            ChaosArguments{input, output, iterations, static_cast<uint32_t>(count)});
}

gpu::Batch Engine::launchMonteCarlo(unsigned lane, const MonteCarloPiece& samples, gpu::BufferId counts,
                                    uint64_t mostGroups) {
    const uint64_t count =
        std::min(samples.count,
                 std::clamp<uint64_t>(card.cyclesPerLaunch() / kCyclesPerSample, 2, kMostSamplesPerLaunch));
    const uint64_t blocks = std::min({divideUp(count, uint64_t{2} * kGroupThreads),
                                      kBlocksPerMultiprocessor * card.multiprocessors, mostGroups});
    enqueue(lane, monteCarlo, blocks, 1,
            MonteCarloArguments{counts, samples.first, samples.bound, samples.seed,
                                static_cast<uint32_t>(count)});
    return {count, blocks};
}

CUfunction Engine::entryOf(gpu::Program& program) {
    return kernelOf(programs.get(program, [&] { return load(program.bytes.c_str()); }), gpu::kCudaEntry);
}

void Engine::freeUnusedCode() {
    for (CUmodule unused : programs.takeUnused())
        context.release(std::bit_cast<uint64_t>(unused));
}

void Engine::launchKernel(unsigned lane, gpu::Program& program, const gpu::Launch& launch,
                          const gpu::KernelBuffers& buffers) {
    enqueue(lane, {entryOf(program)}, launch.groups(), 1,
            gpu::CudaArguments{launch.arguments, buffers.resident, buffers.input, buffers.results,
                               buffers.scratch});
    if (!launch.summed)
        return;
    if (!treeSum.function)
        treeSum = {kernelOf(load(imageFor(card, pyre_cuda_tree_sum_images)), "tree_sum")};
    gpu::ReduceArguments sums = launch.reduce;
    enqueue(lane, treeSum, sums.nodes() * sums.columns, 1,
            TreeSumArguments{buffers.results, buffers.sums, launch.thresholdRank, sums.columns});
    if (sums.hasPlan() && !reduce.function)
        reduce = {kernelOf(load(imageFor(card, pyre_cuda_reduce_images)), "reduce")};
    for (; sums.step < gpu::kSteps; ++sums.step) {
        if (const uint64_t blocks = sums.groupsOfStep(); blocks > 0)
            enqueue(lane, reduce, blocks, 1,
                    CudaReduceArguments{sums, buffers.resident, buffers.results, buffers.sums});
    }
}

} // namespace pyre::cuda
