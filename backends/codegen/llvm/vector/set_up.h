#pragma once

#include "runtime/ir/kernel.h"

namespace pyre::codegen {

// Loops that do the same for every sample run only for the first that reaches them, and keep their results.
// They stay in their place, since an earlier check or branch may be what makes them safe.
ir::Kernel keepSetUp(const ir::Kernel& kernel);

} // namespace pyre::codegen
