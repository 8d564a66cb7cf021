// Random models as ordinary calls against the same as kernels, on every target.
#pragma once

#include "batches.h"

#include <optional>

namespace fuzz {

// The generated models, and a call of one model builtin, which the seed picks.
Script modelProgram(uint64_t seed);

// False after printing a difference.
bool checkModels(uint64_t seed);

// Prints how long a call of some tenths of a second takes by default, beside the better of PYRE_KERNELS=off
// and always. False if that is over 1.2 times as long.
bool timeModels(uint64_t seed);

// Many programs in one process, on one target: "vector", "portable", "cuda" or "vulkan". Or "joined": each
// by itself, under default settings. None, after saying so, if it runs no kernels here.
std::optional<Comparison> targetComparison(const std::string& name);

} // namespace fuzz
