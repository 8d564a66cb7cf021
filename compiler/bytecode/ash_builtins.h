// Builtins written in Ash are compiled into a program when one of its sources first names them.
#pragma once

#include "vm/vm.h"

namespace ash {

// Compiles those that the program lacks, and those that they name in turn. Throws CompileError or
// std::bad_alloc, and the program then has none of them.
void compileAshBuiltins(Vm& vm, std::vector<const Builtin*> wanted);

} // namespace ash
