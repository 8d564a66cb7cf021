// Thrown inside a GPU plugin only. gpu::Device turns them into a status.
#pragma once

#include <stdexcept>
#include <string>

namespace pyre::gpu {

struct DriverError : std::runtime_error {
    DriverError(const std::string& what, bool outOfMemory) : runtime_error(what), outOfMemory(outOfMemory) {}

    bool outOfMemory; // else the device is lost
};

// The watcher asked to stop.
struct Cancelled {};

} // namespace pyre::gpu
