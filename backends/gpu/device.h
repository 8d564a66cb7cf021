// A GPU as the runtime sees it. It starts an engine, and turns whatever goes wrong there into a status.
#pragma once

#include "backends/gpu/engine.h"

namespace pyre::gpu {

// May throw std::runtime_error. It is called again after a failure or a reset.
using EngineFactory = std::function<std::unique_ptr<Engine>()>;

// `api` names the backend in messages.
std::unique_ptr<Device> makeDevice(const std::string& api, DeviceInfo info, EngineFactory makeEngine);

} // namespace pyre::gpu
