// Users' kernels, as SPIR-V from the GLSL generator.
#pragma once

#include "backends/vulkan/engine.h"

namespace pyre::vulkan {

CodeTarget codeTargetFor(Ways ways);

// Throws std::runtime_error if the bytes are not SPIR-V.
std::shared_ptr<gpu::Program> makeProgram(const Adapter& adapter, Ways ways, const ir::Kernel& kernel,
                                          std::string_view bytes);

Pipeline& pipelineOf(Engine& engine, gpu::Program& program);

// After an exception the caller abandons the stream, and may call again.
KernelResult runOn(Engine& engine, Ways ways, const KernelPiece& piece, uint64_t callId);

} // namespace pyre::vulkan
