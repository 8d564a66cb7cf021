// A started device. engine.cpp has the memory and the transfers, and launches.cpp the shaders.
//
// Only inputs that a shader reads many times go to device memory. What crosses the bus just once, results
// included, the shader reads or writes in the host's memory, so that the transfer overlaps its own work.
// All lanes share one stream, which knows when each buffer is free.
#pragma once

#include "backends/gpu/program_cache.h"
#include "backends/vulkan/arithmetic.h"
#include "backends/vulkan/stream.h"

namespace pyre::vulkan {

gpu::Limits limitsFor(const Adapter& adapter);

class Engine final : public gpu::Engine {
public:
    explicit Engine(const Adapter& adapter);

    // Until this is called, all arithmetic is native.
    void use(const Arithmetic& chosen);

    bool abandon() noexcept override;

    gpu::BufferId allocate(gpu::Use use, uint64_t bytes) override;
    void free(gpu::BufferId buffer) override { buffers.erase(buffer); }

    void upload(const gpu::Copy& copy, const std::function<void(std::byte*)>& fill) override;
    const std::byte* awaitDownload(const gpu::Copy& copy) override;
    bool hasArrived(const gpu::Copy& copy) const override {
        return stream.isDoneWith(buffers.at(copy.buffer));
    }

    bool hasExtremes(const double* values, uint64_t count) const override;
    void launchMatmul(unsigned lane, const gpu::MatmulStep& step) override;
    void launchChaos(unsigned lane, gpu::BufferId input, gpu::BufferId output, uint64_t count,
                     uint64_t iterations) override;
    gpu::Batch launchMonteCarlo(unsigned lane, const MonteCarloPiece& samples, gpu::BufferId counts,
                                uint64_t mostGroups) override;
    void launchProbe(Methods methods, gpu::BufferId operands, gpu::BufferId answers, uint64_t count);

    void compile(gpu::Program& program) override { pipelineOf(program); }
    void freeUnusedCode() override { programs.takeUnused(); }
    void launchKernel(unsigned lane, gpu::Program& program, const gpu::Launch& launch,
                      const gpu::KernelBuffers& ids) override;

private:
    Buffer* find(gpu::BufferId id) { return &buffers.at(id); }
    // Waits for the device only if the buffer has to be replaced.
    void grow(Buffer& buffer, Residence residence, uint64_t bytes);
    Pipeline& pipelineOf(gpu::Program& program);

    const Adapter adapter;
    const Context context{adapter};
    Arithmetic arithmetic;
    Pipelines pipelines{context};
    gpu::ProgramCache<Pipeline> programs;
    std::map<gpu::BufferId, Buffer> buffers;
    gpu::BufferId latestId = 0;
    std::array<Buffer, 4> staging;
    Buffer carried; // a product's sums between two steps
    // Last, so that it waits for the device before anything else is destroyed.
    Stream stream{context, pipelines, progress};
};

} // namespace pyre::vulkan
