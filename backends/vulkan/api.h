// Vulkan, loaded at run time through volk, with its failures as exceptions.
#pragma once

#include "backends/gpu/error.h"

#include <volk.h>

namespace pyre::vulkan {

// Throws gpu::DriverError unless the code is success.
void check(VkResult code, const char* call);

} // namespace pyre::vulkan
