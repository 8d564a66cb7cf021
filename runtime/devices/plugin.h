#pragma once

#include "runtime/backend/backend.h"
#include "runtime/backend/transport.h"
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

// Likewise, and starts MPI. Null, with the reason in `absence`, if that fails.
Transport* openTransport(std::string& absence);

} // namespace pyre
