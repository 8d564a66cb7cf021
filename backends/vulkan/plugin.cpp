#include "backends/vulkan/device.h"

extern "C" [[gnu::visibility("default")]] bool pyre_backend_discover(uint32_t version,
                                                                     pyre::Discovery* found) {
    if (version != pyre::kBackendVersion)
        return false;
    *found = pyre::vulkan::discover();
    return true;
}
