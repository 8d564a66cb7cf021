// Random models as ordinary calls against the same as kernels, on every target.
#pragma once

#include "script.h"

#include <cstdint>

namespace fuzz {

// The generated models, and a call of one model builtin, which the seed picks.
Script modelProgram(uint64_t seed);

// False after printing a difference.
bool checkModels(uint64_t seed);

} // namespace fuzz
