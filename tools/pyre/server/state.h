// What the dashboard shows of this machine, read from the profile and the records beside it. Nothing here
// writes a file or touches a device.
#pragma once

#include "runtime/support/json.h"

#include <mutex>

namespace pyre {

// Each member takes the latest event of `pyre info`, which names the devices and the profile.
class State {
public:
    std::string now(const std::string& info);
    std::string history(const std::string& info);

    // `state` and `history`: each changes when its answer may have.
    JsonObject stamps(const std::string& info);

private:
    std::string profilePath(const std::string& info);

    std::mutex mutex;
    std::string knownInfo, knownPath;
};

} // namespace pyre
