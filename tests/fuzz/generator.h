#pragma once

#include "script.h"

#include <cstdint>

namespace fuzz {

// Printed once all but a possible last, fatal step has run.
constexpr std::string_view kLastLine = "reached the end\n";

// A program of `units` independent pieces, which always ends. Its one argument is how many rounds to run
// them.
Script generate(uint64_t seed, int units);

} // namespace fuzz
