#pragma once

#include "compiler/kernel/context.h"

namespace ash::kernel {

// Inlines a call of any function value. The result means nothing if the path has died.
Symbolic callFunction(Context& cx, const Symbolic& callee, std::vector<Symbolic> arguments);

} // namespace ash::kernel
