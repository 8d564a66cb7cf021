#pragma once

#include "tools/kiln/options.h"
#include "vm/vm.h"

namespace kiln {

// Compiles the script into a new Vm, which a CompileError then points into, and writes what the options ask
// for. Also throws BuildError, Interrupted, and the standard library's exceptions.
void build(ash::Vm& vm, const Options& options);

// Throws BuildError.
void print(std::string_view text);

} // namespace kiln
