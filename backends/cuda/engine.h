// A started card. Each lane is a stream, and each slot is pinned memory. A buffer's id is its address.
// engine.cpp has the memory and the transfers, and launches.cpp and tensor_probe.cpp the kernels.
#pragma once

#include "backends/cuda/card.h"
#include "backends/cuda/context.h"
#include "backends/gpu/engine.h"
#include "backends/gpu/program_cache.h"

#include <array>

namespace pyre::cuda {

class Engine final : public gpu::Engine {
public:
    explicit Engine(const Card& card);

    std::shared_ptr<void> enter() const override { return std::make_shared<Context::Current>(context); }
    bool wasReset() const override { return context.wasReset(); }
    bool abandon() noexcept override;

    gpu::BufferId allocate(gpu::Use, uint64_t bytes) override;
    void free(gpu::BufferId buffer) override { context.release(buffer); }
    uint64_t freeBytes() const override;

    void upload(const gpu::Copy& copy, const std::function<void(std::byte*)>& fill) override;
    void startDownload(const gpu::Copy& copy) override;
    const std::byte* awaitDownload(const gpu::Copy& copy) override { return await(downloads[copy.slot]); }
    void waitForLane(unsigned lane, unsigned other) override;

    void launchMatmul(unsigned lane, const gpu::MatmulStep& step) override;
    void launchChaos(unsigned lane, gpu::BufferId input, gpu::BufferId output, uint64_t count,
                     uint64_t iterations) override;
    gpu::Batch launchMonteCarlo(unsigned lane, const MonteCarloPiece& samples, gpu::BufferId counts,
                                uint64_t mostGroups) override;

    void compile(gpu::Program& program) override { entryOf(program); }
    void freeUnusedCode() override;
    void launchKernel(unsigned lane, gpu::Program& program, const gpu::Launch& launch,
                      const gpu::KernelBuffers& buffers) override;

private:
    struct Lane {
        CUstream stream = nullptr;
        CUevent reached = nullptr;
    };

    struct Slot {
        std::byte* memory = nullptr;
        CUevent copied = nullptr;
    };

    struct Kernel {
        CUfunction function = nullptr;
        unsigned threads = gpu::kGroupThreads;
        unsigned sharedBytes = 0;
        unsigned tileRows = 0; // of matmul
    };

    std::byte* await(const Slot& slot) const;
    CUmodule load(const void* image);
    void loadKernels();
    const char* chooseMatmul();
    bool givesSameBits(const Kernel& fma, const Kernel& tensor);
    CUfunction entryOf(gpu::Program& program);
    template <typename Arguments>
    void enqueue(unsigned lane, const Kernel& kernel, uint64_t blocksX, uint64_t blocksY,
                 Arguments arguments);

    const Card card;
    Context context;
    std::array<Lane, gpu::kLanes> lanes;
    std::array<Slot, gpu::kSlots> uploads, downloads;
    Kernel matmul, chaos, monteCarlo, treeSum, reduce;
    gpu::ProgramCache<CUmodule> programs;
};

} // namespace pyre::cuda
