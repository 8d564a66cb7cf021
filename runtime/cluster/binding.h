// Open MPI binds a rank to one core or socket unless told otherwise, which suits one rank a core. The other
// launchers give a rank all that was allocated to it.
#pragma once

#include "runtime/backend/processors.h"

namespace pyre {

// What this process would have but for that default. None if the binding is anyone's choice. MPI has started.
Processors processorsWithoutDefaultBinding();

} // namespace pyre
