// What `pyre info` and `ashvm --pyre-info` show.
#pragma once

#include "runtime/core/fleet.h"
#include "runtime/profile/store.h"

namespace pyre {

struct Info {
    std::vector<DeviceReport> devices;
    Placer placer;
    const ProfileStore* store = nullptr;
};

// Starts every candidate, since only that tells whether it passes its self-check.
Info gatherInfo();

JsonObject infoJson(const Info& info);

// Without a final newline.
std::string infoText(const Info& info);

} // namespace pyre
