// Random programs through `ashvm` and `kiln`, whose output, error report and status must be the
// interpreter's.
#pragma once

#include "batches.h"

namespace fuzz {

// One large program on every engine. False after printing a difference.
bool checkEngines(uint64_t seed);

// Small programs, many in one executable.
Comparison kilnComparison();

} // namespace fuzz
