// The end of a script that has run kernels. A GPU's driver may take many seconds to compile one, and exit()
// has to wait for it, since the driver's own exit handlers would pull its tables away.
#pragma once

namespace ash {

struct PyreLibrary;

void noteKernelCall(const PyreLibrary& pyre);

// For the script's thread, once all output is written. Gives the status back, unless a driver is compiling:
// the process then ends at once, without exit handlers.
int endScript(int status);

} // namespace ash
