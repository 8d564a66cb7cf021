// The shaders as pipelines, each built on first use and then kept.
#pragma once

#include "backends/vulkan/context.h"
#include "backends/vulkan/pace.h"
#include "shaders/layout.h"

#include <map>

namespace pyre::vulkan {

enum class Shader { Chaos, Matmul, MonteCarlo, Probe };

enum class Way : uint32_t { Native = shaders::kNative, Split = shaders::kSplit, Integer = shaders::kInteger };

// The specialisation constants of shaders/arithmetic.glsl, in order.
struct Ways {
    Way fma = Way::Native;
    Way add = Way::Native;
    Way multiply = Way::Native;
    Way sqrt = Way::Native;

    auto operator<=>(const Ways&) const = default;
};

constexpr uint32_t kBindings = 4;

struct PushConstants {
    uint32_t firstGroup = 0;
    std::array<uint32_t, 8> arguments{};
};

struct Pipeline {
    Owned<VkPipeline> handle;
    Pace pace;
};

class Pipelines {
public:
    explicit Pipelines(const Context& context);

    Pipeline& get(Shader shader, Ways ways);

    // All pipelines share these.
    VkDescriptorSetLayout setLayout() const { return *bindings; }
    VkPipelineLayout layout() const { return *wholeLayout; }

private:
    Owned<VkPipeline> build(Shader shader, Ways ways) const;

    const Context& context;
    Owned<VkDescriptorSetLayout> bindings;
    Owned<VkPipelineLayout> wholeLayout;
    std::map<std::pair<Shader, Ways>, Pipeline> built;
};

} // namespace pyre::vulkan
