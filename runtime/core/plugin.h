#pragma once

#include "runtime/backend/backend.h"
#include "runtime/placement/target.h"

namespace pyre {

// Opens pyre/libpyre-KIND.so beside this library, for good, and asks it for its devices.
Discovery discoverDevices(Kind kind);

} // namespace pyre
