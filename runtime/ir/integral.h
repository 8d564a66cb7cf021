// Which Reals of a kernel can have no fraction: each is whole, infinite or NaN.
#pragma once

#include "runtime/ir/kernel.h"

namespace pyre::ir {

// By position. A Variable counts if all that it is ever given does.
std::vector<bool> findIntegral(const Kernel& kernel);

} // namespace pyre::ir
