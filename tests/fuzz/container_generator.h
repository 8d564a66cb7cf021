// Small programs of two kinds that the grammar seldom makes. They keep the promises of generateSmall().
#pragma once

#include "script.h"

#include <cstdint>

namespace fuzz {

// A loop over long arrays that mostly can be vectorised, on arrays that overlap, end early or hold anything.
Script generateArrayLoop(uint64_t seed);

// A loop that uses a long array as a queue, and a large map as a cache.
Script generateQueue(uint64_t seed);

} // namespace fuzz
