// Element-wise operations, on numbers and on arrays (vm/formula/).
#pragma once

#include "compiler/kernel/builtins.h"

namespace ash::kernel {

// With `defers`, arrays give a value that only this function can take, so that a whole formula is one loop.
Symbolic applyByElement(Context& cx, Elementwise op, SymbolicArguments operands, bool defers = false);

} // namespace ash::kernel
