#pragma once

#include "runtime/ir/expand.h"
#include "runtime/ir/simplify.h"

namespace pyre::ir {

// What code generators and devices are given.
inline Kernel lower(const Kernel& kernel) {
    return simplify(expand(simplify(kernel)));
}

} // namespace pyre::ir
