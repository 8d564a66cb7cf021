#include "backends/vulkan/device.h"

#include "backends/gpu/device.h"
#include "backends/vulkan/engine.h"

namespace pyre::vulkan {

Discovery discover() {
    Discovery found;
    try {
        for (const Adapter& adapter : findAdapters()) {
            // The arithmetic is probed only at the first start.
            auto makeEngine = [adapter, arithmetic = std::optional<Arithmetic>()]() mutable {
                auto engine = std::make_unique<Engine>(adapter);
                if (!arithmetic)
                    arithmetic = chooseArithmetic(*engine);
                engine->use(*arithmetic);
                return engine;
            };
            found.devices.push_back(gpu::makeDevice("Vulkan", adapter.info, std::move(makeEngine)));
        }
        if (found.devices.empty())
            found.absence = "no Vulkan driver sees a device";
    } catch (const std::runtime_error& error) {
        found.absence = error.what();
    }
    return found;
}

} // namespace pyre::vulkan
