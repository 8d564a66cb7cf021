#include "backends/vulkan/pipelines.h"

#include <cstddef>

namespace pyre::vulkan {
namespace {

constexpr uint32_t kChaosCode[] = {
#include "shaders/chaos.spv.inc"
};
constexpr uint32_t kMatmulCode[] = {
#include "shaders/matmul.spv.inc"
};
constexpr uint32_t kMonteCarloCode[] = {
#include "shaders/monte_carlo.spv.inc"
};
constexpr uint32_t kProbeCode[] = {
#include "shaders/probe.spv.inc"
};
constexpr uint32_t kTreeSumCode[] = {
#include "shaders/tree_sum.spv.inc"
};

// In the order of Shader.
constexpr std::span<const uint32_t> kCode[] = {kChaosCode, kMatmulCode, kMonteCarloCode, kProbeCode,
                                               kTreeSumCode};

constexpr VkSpecializationMapEntry kWayEntries[] = {
    {0, offsetof(Ways, fma), sizeof(Way)},      {1, offsetof(Ways, add), sizeof(Way)},
    {2, offsetof(Ways, multiply), sizeof(Way)}, {3, offsetof(Ways, sqrt), sizeof(Way)},
    {4, offsetof(Ways, divide), sizeof(Way)},   {5, offsetof(Ways, round), sizeof(Way)}};

} // namespace

Pipelines::Pipelines(const Context& context) : context(context) {
    VkDescriptorSetLayoutBinding slots[kBindings];
    for (uint32_t i = 0; i < kBindings; ++i)
        slots[i] = {i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    const VkDescriptorSetLayoutCreateInfo setRequest{.sType =
                                                         VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                     .bindingCount = kBindings,
                                                     .pBindings = slots};
    bindings = PYRE_VULKAN_MAKE(context, DescriptorSetLayout, setRequest);

    const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(PushConstants)};
    const VkPipelineLayoutCreateInfo layoutRequest{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                   .setLayoutCount = 1,
                                                   .pSetLayouts = &*bindings,
                                                   .pushConstantRangeCount = 1,
                                                   .pPushConstantRanges = &constants};
    wholeLayout = PYRE_VULKAN_MAKE(context, PipelineLayout, layoutRequest);
}

Pipeline& Pipelines::get(Shader shader, Ways ways) {
    const std::pair key(shader, ways);
    auto found = built.find(key);
    if (found == built.end())
        found = built
                    .emplace(key, Pipeline{build(kCode[static_cast<size_t>(shader)], ways),
                                           Pace(context.adapter.multiprocessors)})
                    .first;
    return found->second;
}

Owned<VkPipeline> Pipelines::build(std::span<const uint32_t> code, Ways ways) const {
    const std::vector<uint32_t> strict = withStrictFloats(code, context.adapter.floatModes);
    const VkShaderModuleCreateInfo moduleRequest{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                                 .codeSize = strict.size() * sizeof(uint32_t),
                                                 .pCode = strict.data()};
    const Owned<VkShaderModule> compiled = PYRE_VULKAN_MAKE(context, ShaderModule, moduleRequest);

    const VkSpecializationInfo specialisation{std::size(kWayEntries), kWayEntries, sizeof ways, &ways};
    const VkComputePipelineCreateInfo request{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = *compiled,
                  .pName = "main",
                  .pSpecializationInfo = &specialisation},
        .layout = *wholeLayout};
    VkPipeline pipeline = VK_NULL_HANDLE;
    PYRE_VULKAN_CALL(context, vkCreateComputePipelines, context.device, VK_NULL_HANDLE, 1, &request, nullptr,
                     &pipeline);
    return {context.device, context.api.vkDestroyPipeline, pipeline};
}

} // namespace pyre::vulkan
