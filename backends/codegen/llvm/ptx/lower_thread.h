#pragma once

#include "backends/codegen/llvm/compile.h"

namespace pyre::codegen {

// Adds a CUDA entry whose threads each run one sample of the kernel.
void lowerThread(const ir::Kernel& kernel, Ir& code, Places& places);

} // namespace pyre::codegen
