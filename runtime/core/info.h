// What `pyre info` and `ashvm --pyre-info` show.
#pragma once

#include "runtime/core/kernel_shelf.h"

namespace pyre {

struct Info {
    std::vector<DeviceReport> devices;
    Placer placer;
    const ProfileStore* store = nullptr;
    std::vector<KernelRates> kernels{}; // in the order of their hashes
};

// Starts every candidate, since only that tells whether it passes its self-check.
Info gatherInfo();

JsonObject infoJson(const Info& info);

// Without a final newline.
std::string infoText(const Info& info);

} // namespace pyre
