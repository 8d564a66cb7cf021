// Vulkan, loaded at run time through volk, with its failures as exceptions. None leaves device.cpp.
#pragma once

#include <volk.h>

#include <cstdint>
#include <stdexcept>

namespace pyre::vulkan {

class VulkanError : public std::runtime_error {
public:
    VulkanError(const char* call, VkResult code);

    // A mapping fails for want of address space.
    bool outOfMemory() const {
        return code == VK_ERROR_OUT_OF_HOST_MEMORY || code == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
               code == VK_ERROR_MEMORY_MAP_FAILED;
    }

private:
    VkResult code;
};

inline void check(VkResult code, const char* call) {
    if (code != VK_SUCCESS)
        throw VulkanError(call, code);
}

// The groups or blocks of `size` items that it takes to hold `items`.
constexpr uint64_t blocksFor(uint64_t items, uint64_t size) {
    return (items + size - 1) / size;
}

} // namespace pyre::vulkan
