// The first thing that an engine does: under PYRE_MPI=on, only rank 0 may go on to the script (docs/mpi.md).
#pragma once

#include <optional>

namespace ash {

// Nothing if this process is to run the script, or else the status with which it is to exit.
std::optional<int> joinRanks();

} // namespace ash
