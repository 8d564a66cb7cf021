// Lets a lane end its sample while the others go on.
#pragma once

#include "runtime/ir/kernel.h"

namespace pyre::codegen {

// Makes each HandOver leave a Block around the sample.
ir::Kernel frameHandOvers(const ir::Kernel& kernel);

// The same, within a loop over the samples. Whenever the loop with this number, or one around it, has too
// many idle lanes, the busy ones pause. The idle ones go on, take new samples, and meet them there again.
// Throws std::runtime_error if there is no such loop.
ir::Kernel frameRefills(const ir::Kernel& kernel, uint64_t loop);

} // namespace pyre::codegen
