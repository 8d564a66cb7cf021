#pragma once

#include "script.h"

#include <cstdint>

namespace fuzz {

// Printed once the pieces have run. An uncaught error may follow.
constexpr std::string_view kLastLine = "reached the end\n";

// A program of independent pieces, which always ends. Its one argument scales how often they run.
// It reads a line of input now and then, so that it can be made to wait for the JIT.
Script generate(uint64_t seed);

} // namespace fuzz
