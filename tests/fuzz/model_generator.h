#pragma once

#include "script.h"

#include <cstdint>

namespace fuzz {

// Declares outer data and functions, among them `model(i)`, which yields a map of whatever it computed,
// `loss()`, `step(state)` on three numbers, and `f(loan)`. All of them end, and most qualify as kernels.
Script generateModels(uint64_t seed);

} // namespace fuzz
