#pragma once

#include "runtime/ir/kernel.h"

namespace pyre::ir {

// Removes the values that nothing uses, and the variables that nothing reads. Folding leaves many.
// A Draw stays, since it moves the stream on.
void sweep(Kernel& kernel);

} // namespace pyre::ir
