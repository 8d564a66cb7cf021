// What is learned of each kernel, by the same estimates and picks that place a call.
#pragma once

#include "runtime/placement/target.h"

namespace pyre {

struct KnownDevice {
    std::string id;
    bool usable = false;
    DeviceMemory memory;
};

// A JSON object for each kernel: its measured `rates`, a `curve` of predictions and winners over its plainest
// shapes, and the `payoffs`. The two CPU targets come first among the devices.
std::vector<std::string> describeKernels(const std::vector<KnownDevice>& devices);

} // namespace pyre
