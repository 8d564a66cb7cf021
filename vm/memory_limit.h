#pragma once

#include <cstddef>

namespace ash {

// The machine's memory, or its control group's limit if that is lower. The kernel promises more than it
// has and kills a process that takes it at its word, so a failed malloc alone is no sign of the end.
size_t machineMemoryBytes();

} // namespace ash
