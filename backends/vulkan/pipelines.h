// The shaders as pipelines, each built on first use and then kept.
#pragma once

#include "backends/vulkan/context.h"
#include "backends/vulkan/pace.h"
#include "shaders/layout.h"

#include <map>
#include <span>

namespace pyre::vulkan {

enum class Shader { Chaos, Matmul, MonteCarlo, Probe, Reduce, TreeSum };

enum class Method : uint32_t {
    Native = shaders::kNative,
    Split = shaders::kSplit,
    Integer = shaders::kInteger
};

// The specialisation constants of shaders/arithmetic.glsl, in order.
struct Methods {
    Method fma = Method::Native;
    Method add = Method::Native;
    Method multiply = Method::Native;
    Method sqrt = Method::Native;
    Method divide = Method::Native;
    Method round = Method::Native; // floor, ceil and trunc

    auto operator<=>(const Methods&) const = default;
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

    Pipeline& get(Shader shader, Methods methods);
    // Safe beside any other use of the device.
    Owned<VkPipeline> build(std::span<const uint32_t> code, Methods methods) const;

    // All pipelines share these.
    VkDescriptorSetLayout setLayout() const { return *bindings; }
    VkPipelineLayout layout() const { return *wholeLayout; }

private:
    const Context& context;
    Owned<VkDescriptorSetLayout> bindings;
    Owned<VkPipelineLayout> wholeLayout;
    std::map<std::pair<Shader, Methods>, Pipeline> built;
};

} // namespace pyre::vulkan
