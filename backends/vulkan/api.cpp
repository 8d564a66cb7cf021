#include "backends/vulkan/api.h"

#include <string>

namespace pyre::vulkan {
namespace {

std::string meaningOf(VkResult code) {
    switch (code) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "out of host memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "out of device memory";
    case VK_ERROR_INITIALIZATION_FAILED: return "the driver could not start";
    case VK_ERROR_DEVICE_LOST: return "the device was lost";
    case VK_ERROR_MEMORY_MAP_FAILED: return "the memory could not be mapped";
    case VK_ERROR_LAYER_NOT_PRESENT: return "a requested layer is not installed";
    case VK_ERROR_FEATURE_NOT_PRESENT: return "a needed feature is missing";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "no Vulkan driver is installed";
    default: return "VkResult " + std::to_string(code);
    }
}

} // namespace

void check(VkResult code, const char* call) {
    if (code == VK_SUCCESS)
        return;
    // A mapping fails for want of address space.
    const bool outOfMemory = code == VK_ERROR_OUT_OF_HOST_MEMORY || code == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
                             code == VK_ERROR_MEMORY_MAP_FAILED;
    throw gpu::DriverError(std::string(call) + " failed: " + meaningOf(code), outOfMemory);
}

} // namespace pyre::vulkan
