#pragma once

#include "runtime/backend/backend.h"

namespace pyre::vulkan {

// Not from two threads at once, since volk keeps an instance's entry points in globals.
Discovery discover();

} // namespace pyre::vulkan
