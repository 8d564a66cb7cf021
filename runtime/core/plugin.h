#pragma once

#include "runtime/backend/backend.h"
#include "runtime/placement/target.h"

namespace pyre {

// Opens pyre/libpyre-KIND.so beside this library, for good, and asks it for its devices.
Discovery discoverDevices(Kind kind);

struct Generator {
    CodeGenerator* plugin = nullptr;
    std::string build;   // tells this build of the plugin from any other
    std::string absence; // why there is none
};

// Likewise, for "llvm" or "glsl".
Generator openGenerator(const std::string& name);

} // namespace pyre
