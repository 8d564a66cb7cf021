// Mesa's driver for AMD, made to pose as a Radeon RX 6800 (navi21). It runs nothing, but its compiler is the
// real one. Pipelines are built by the backend's own code.
#pragma once

#include "backends/vulkan/pipelines.h"

#include <optional>

namespace bench {

struct Usage {
    uint64_t vectorRegisters = 0;
    uint64_t scalarRegisters = 0; // that it needs; each wave is given 128
    uint64_t vectorSpills = 0, scalarSpills = 0;
    uint64_t scratchBytes = 0; // for a wave: spills, and arrays that stay in memory
    uint64_t waves = 0;        // that fit on a SIMD
    uint64_t instructions = 0;

    bool staysInRegisters() const { return vectorSpills + scalarSpills + scratchBytes == 0; }
};

// Failures are std::runtime_error.
class AmdCompiler {
public:
    // Nothing if the driver is not installed, or cannot pose as a card.
    static std::optional<pyre::vulkan::Adapter> findAdapter();

    explicit AmdCompiler(const pyre::vulkan::Adapter& adapter);

    Usage compile(pyre::vulkan::Shader shader, pyre::vulkan::Methods methods);
    Usage compile(std::string_view spirv) const;

private:
    Usage usageOf(VkPipeline pipeline) const;

    pyre::vulkan::Context context;
    pyre::vulkan::Pipelines pipelines;
};

} // namespace bench
