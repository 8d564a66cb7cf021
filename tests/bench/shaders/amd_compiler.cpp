#include "amd_compiler.h"

#include <cstdlib>
#include <unistd.h>

namespace bench {

using namespace pyre::vulkan;

namespace {

// The backend never asks for statistics. These two stand between it and the driver, and add the request.
PFN_vkCreateDevice createDevice = nullptr;
PFN_vkCreateComputePipelines createPipelines = nullptr;

VkResult createDeviceWithStatistics(VkPhysicalDevice physical, const VkDeviceCreateInfo* given,
                                    const VkAllocationCallbacks* allocator, VkDevice* device) {
    std::vector<const char*> extensions(given->ppEnabledExtensionNames,
                                        given->ppEnabledExtensionNames + given->enabledExtensionCount);
    extensions.push_back(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
    const VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR feature{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
        const_cast<void*>(given->pNext), VK_TRUE};
    VkDeviceCreateInfo request = *given;
    request.pNext = &feature;
    request.enabledExtensionCount = extensions.size();
    request.ppEnabledExtensionNames = extensions.data();
    return createDevice(physical, &request, allocator, device);
}

VkResult createPipelinesWithStatistics(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo* given,
                                       const VkAllocationCallbacks* allocator, VkPipeline* made) {
    std::vector<VkComputePipelineCreateInfo> requests(given, given + count);
    for (VkComputePipelineCreateInfo& request : requests)
        request.flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    return createPipelines(device, cache, count, requests.data(), allocator, made);
}

} // namespace

std::optional<Adapter> AmdCompiler::findAdapter() {
    if (access(RADEON_MANIFEST, R_OK) != 0)
        return std::nullopt;
    unsetenv("VK_DRIVER_FILES");
    setenv("VK_ICD_FILENAMES", RADEON_MANIFEST, 1);
    setenv("NODEVICE_SELECT", "1", 1);
    setenv("RADV_FORCE_FAMILY", "navi21", 1);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    std::vector<Adapter> adapters = findAdapters();
    if (adapters.empty())
        return std::nullopt;
    createDevice = std::exchange(vkCreateDevice, createDeviceWithStatistics);
    return std::move(adapters[0]);
}

AmdCompiler::AmdCompiler(const Adapter& adapter) : context(adapter), pipelines(context) {
    createPipelines = std::exchange(context.api.vkCreateComputePipelines, createPipelinesWithStatistics);
}

Usage AmdCompiler::compile(Shader shader, Methods methods) {
    return usageOf(*pipelines.get(shader, methods).handle);
}

Usage AmdCompiler::compile(std::string_view spirv) const {
    return usageOf(*pipelines.build(spirvWordsOf(spirv), {}));
}

Usage AmdCompiler::usageOf(VkPipeline pipeline) const {
    const VkPipelineExecutableInfoKHR executable{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                                 .pipeline = pipeline};
    uint32_t count = 0;
    PYRE_VULKAN_CALL(context, vkGetPipelineExecutableStatisticsKHR, context.device, &executable, &count,
                     nullptr);
    std::vector<VkPipelineExecutableStatisticKHR> statistics(
        count, {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
    PYRE_VULKAN_CALL(context, vkGetPipelineExecutableStatisticsKHR, context.device, &executable, &count,
                     statistics.data());
    const auto named = [&](const std::string& name) {
        for (const VkPipelineExecutableStatisticKHR& statistic : statistics) {
            if (statistic.name == name)
                return statistic.value.u64;
        }
        throw std::runtime_error("the driver reports no '" + name + "'");
    };
    return {named("VGPRs"),         named("Pre-Sched SGPRs"), named("Spilled VGPRs"),
            named("Spilled SGPRs"), named("Scratch size"),    named("Subgroups per SIMD"),
            named("Instructions")};
}

} // namespace bench
