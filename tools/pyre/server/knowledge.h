// What is learned of each kernel, by the same estimates and picks that place a call.
#pragma once

#include "runtime/profile/profile.h"

namespace pyre {

struct KnownDevice {
    std::string id, name;
    std::string key; // in the profile
    bool usable = false;
};

// A JSON object for each operation, and for the users' kernels, the latest first: its measured `rates`, a
// `curve` of predictions and winners over its plainest shapes, the `payoffs`, and a user's `label`. The two
// CPU targets come first among the devices.
std::vector<std::string> describeKernels(const std::vector<KnownDevice>& devices, const Profile& profile,
                                         const Profile& ofKernels);

} // namespace pyre
