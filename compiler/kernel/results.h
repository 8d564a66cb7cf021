#pragma once

#include "compiler/kernel/context.h"

namespace ash::kernel {

// Writes what a function yielded to the output row, and tells `translation` how to read it.
void writeResult(Context& cx, const Symbolic& result, Translation& translation);

} // namespace ash::kernel
