#include "backends/vulkan/context.h"

namespace pyre::vulkan {

Context::Context(const Adapter& adapter) : adapter(adapter) {
    const float priority = 0.5F;
    const auto queueOf = [&](uint32_t family) {
        return VkDeviceQueueCreateInfo{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                       .queueFamilyIndex = family,
                                       .queueCount = 1,
                                       .pQueuePriorities = &priority};
    };
    const VkDeviceQueueCreateInfo queues[] = {queueOf(adapter.computeFamily), queueOf(adapter.uploadFamily)};
    const VkPhysicalDeviceFeatures features{.shaderFloat64 = VK_TRUE, .shaderInt64 = VK_TRUE};
    const char* const extension = VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME;
    const VkDeviceCreateInfo request{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .queueCreateInfoCount =
                                         adapter.computeFamily == adapter.uploadFamily ? 1U : 2U,
                                     .pQueueCreateInfos = queues,
                                     .enabledExtensionCount = adapter.floatModes.empty() ? 0U : 1U,
                                     .ppEnabledExtensionNames = &extension,
                                     .pEnabledFeatures = &features};
    check(vkCreateDevice(adapter.handle, &request, nullptr, &device), "vkCreateDevice");
    volkLoadDeviceTable(&api, device);
    api.vkGetDeviceQueue(device, adapter.computeFamily, 0, &computeQueue);
    api.vkGetDeviceQueue(device, adapter.uploadFamily, 0, &uploadQueue);
}

Context::~Context() {
    api.vkDestroyDevice(device, nullptr);
}

} // namespace pyre::vulkan
