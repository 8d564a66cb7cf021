// What the process and the machine around it allow.
#pragma once

#include "base/clock.h"
#include "base/standard_floats.h"

#include <string>

namespace pyre {

using base::clockSeconds;
using base::StandardFloats;

// The lower of the affinity mask and the cgroup's quota.
unsigned availableCores();

std::string hostName();

} // namespace pyre
