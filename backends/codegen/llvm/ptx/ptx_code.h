#pragma once

#include "runtime/backend/codegen.h"

namespace pyre::codegen {

// PTX text with one entry, on the terms of backends/gpu/layout.h. The target is "ptx sm_NN", and perhaps
// further words. Throws std::runtime_error.
GeneratedCode generatePtx(const ir::Kernel& kernel, const std::string& target, bool withStages);

} // namespace pyre::codegen
