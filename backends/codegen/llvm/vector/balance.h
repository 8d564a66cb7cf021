#pragma once

#include "backends/codegen/llvm/vector/divergence.h"

namespace pyre::codegen {

// AMD's cores have two units that add and two that multiply. A loop with more sums than products leaves the
// second pair idle, so this picks sums for it: a + b is exactly fma(a, 1, b). On other cores that is as fast.
std::vector<bool> findSumsForMultipliers(const ir::Kernel& kernel, const Divergence& divergence);

} // namespace pyre::codegen
