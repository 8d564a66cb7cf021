#pragma once

#include "script.h"

#include <cstdint>

namespace fuzz {

// One loop, made of a few of the grammar's patterns and short enough to compile in milliseconds, and calls
// that run it on several inputs. Its last statement may raise an error that nobody catches. Some seeds
// give a program of container_generator.h.
//
// Programs of different seeds can stand in one file.
Script generateSmall(uint64_t seed);

} // namespace fuzz
