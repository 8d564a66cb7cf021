// The physical devices, and what can be known of each without starting it.
#pragma once

#include "backends/vulkan/strict_floats.h"
#include "runtime/backend/backend.h"

namespace pyre::vulkan {

struct Adapter {
    std::shared_ptr<void> instance; // kept alive for as long as any of its adapters
    VkPhysicalDevice handle = VK_NULL_HANDLE;
    VkPhysicalDeviceProperties properties{};
    VkPhysicalDeviceMemoryProperties memory{};
    uint32_t computeFamily = 0;
    uint32_t uploadFamily = 0;         // that of a copy engine, or else computeFamily
    std::vector<FloatMode> floatModes; // these need VK_KHR_shader_float_controls
    uint32_t multiprocessors = 1;      // it takes so many groups to give each one
    DeviceInfo info;

    // False if the device reads the host's memory as fast as any, so that staging would gain nothing.
    bool needsStaging() const;
};

// Usable ones first, and among them discrete cards first. Throws std::runtime_error if it cannot look.
std::vector<Adapter> findAdapters();

} // namespace pyre::vulkan
