#pragma once

#include "runtime/ir/kernel.h"

namespace pyre::ir {

// The first break of the rules on types, regions and visibility in kernel.h, or nothing.
std::string validate(const Kernel& kernel);

} // namespace pyre::ir
