#pragma once

#include "compiler/kernel/context.h"

namespace ash::kernel {

// Inlines a call of any function value. The result means nothing if the path has died.
Known callFunction(Context& cx, const Known& callee, std::vector<Known> arguments);

} // namespace ash::kernel
