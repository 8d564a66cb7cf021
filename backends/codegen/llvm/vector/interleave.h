#pragma once

#include "runtime/ir/kernel.h"

namespace pyre::codegen {

// Where a chain of arithmetic would keep the processor waiting, lets a later chain take turns with it. The
// processor's own window is too short for that, once every instruction stands `parts` times.
ir::Kernel interleave(const ir::Kernel& kernel, unsigned parts);

} // namespace pyre::codegen
