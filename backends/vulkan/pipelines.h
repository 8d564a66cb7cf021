// The shaders as pipelines, each built on first use and then kept.
#pragma once

#include "backends/vulkan/context.h"
#include "backends/vulkan/pace.h"
#include "shaders/layout.h"

#include <map>
#include <span>

namespace pyre::vulkan {

enum class Shader { Chaos, Matmul, MonteCarlo, Probe, TreeSum };

enum class Way : uint32_t { Native = shaders::kNative, Split = shaders::kSplit, Integer = shaders::kInteger };

// The specialisation constants of shaders/arithmetic.glsl, in order.
struct Ways {
    Way fma = Way::Native;
    Way add = Way::Native;
    Way multiply = Way::Native;
    Way sqrt = Way::Native;
    Way divide = Way::Native;
    Way round = Way::Native; // floor, ceil and trunc

    auto operator<=>(const Ways&) const = default;
};

constexpr uint32_t kBindings = 4;

using ShaderArguments = std::array<uint32_t, 15>;

struct PushConstants {
    uint32_t firstGroup = 0;
    ShaderArguments arguments{};
};

struct Pipeline {
    Owned<VkPipeline> handle;
    Pace pace;
};

class Pipelines {
public:
    explicit Pipelines(const Context& context);

    Pipeline& get(Shader shader, Ways ways);
    // Safe beside any other use of the device.
    Owned<VkPipeline> build(std::span<const uint32_t> code, Ways ways) const;

    // All pipelines share these.
    VkDescriptorSetLayout setLayout() const { return *bindings; }
    VkPipelineLayout layout() const { return *wholeLayout; }

private:
    const Context& context;
    Owned<VkDescriptorSetLayout> bindings;
    Owned<VkPipelineLayout> wholeLayout;
    std::map<std::pair<Shader, Ways>, Pipeline> built;
};

} // namespace pyre::vulkan
