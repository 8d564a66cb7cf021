// Finds where in a pair of draws each Draw can stand. Where that is certain, as in a loop that draws twice,
// the kernel needs neither a branch nor a second copy of Philox.
#pragma once

#include "runtime/ir/kernel.h"

namespace pyre::ir {

// A set of these.
using Phases = uint8_t;
constexpr Phases kEven = 1;
constexpr Phases kOddWithSpare = 2;
constexpr Phases kOddWithoutSpare = 4;

// The phases before each instruction.
std::vector<Phases> phasesOf(const Kernel& kernel);

} // namespace pyre::ir
