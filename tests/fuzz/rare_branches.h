#pragma once

#include "script.h"

#include <cstdint>

namespace fuzz {

// The models of generateModels(), with branches that only the host can run: printing, `attempt`, recursion,
// and now and then a hidden change to outer data. `change_data(round)` is for between two calls.
Script generateModelsWithRareBranches(uint64_t seed);

} // namespace fuzz
