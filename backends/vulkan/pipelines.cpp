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
constexpr uint32_t kReduceCode[] = {
#include "shaders/reduce.spv.inc"
};
constexpr uint32_t kTreeSumCode[] = {
#include "shaders/tree_sum.spv.inc"
};

// In the order of Shader.
constexpr std::span<const uint32_t> kCode[] = {kChaosCode, kMatmulCode, kMonteCarloCode,
                                               kProbeCode, kReduceCode, kTreeSumCode};

constexpr VkSpecializationMapEntry kMethodEntries[] = {
    {0, offsetof(Methods, fma), sizeof(Method)},      {1, offsetof(Methods, add), sizeof(Method)},
    {2, offsetof(Methods, multiply), sizeof(Method)}, {3, offsetof(Methods, sqrt), sizeof(Method)},
    {4, offsetof(Methods, divide), sizeof(Method)},   {5, offsetof(Methods, round), sizeof(Method)}};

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

Pipeline& Pipelines::get(Shader shader, Methods methods) {
    const std::pair key(shader, methods);
    auto found = built.find(key);
    if (found == built.end())
        found = built
                    .emplace(key, Pipeline{build(kCode[static_cast<size_t>(shader)], methods),
                                           Pace(context.adapter.multiprocessors)})
                    .first;
    return found->second;
}

Owned<VkPipeline> Pipelines::build(std::span<const uint32_t> code, Methods methods) const {
    const std::vector<uint32_t> strict = withStrictFloats(code, context.adapter.floatModes);
    const VkShaderModuleCreateInfo moduleRequest{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                                 .codeSize = strict.size() * sizeof(uint32_t),
                                                 .pCode = strict.data()};
    const Owned<VkShaderModule> compiled = PYRE_VULKAN_MAKE(context, ShaderModule, moduleRequest);

    const VkSpecializationInfo specialisation{std::size(kMethodEntries), kMethodEntries, sizeof methods,
                                              &methods};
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
