#pragma once

#include "runtime/ir/kernel.h"

namespace pyre::ir {

// The same kernel with less work: equal values are computed once, arithmetic leaves the loops that do not
// change it, and what is the same for every sample stands first. Before expand() it moves whole math
// functions.
Kernel simplify(const Kernel& kernel);

} // namespace pyre::ir
