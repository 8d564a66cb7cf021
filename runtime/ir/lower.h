#pragma once

#include "runtime/ir/expand.h"

namespace pyre::ir {

// What code generators and devices are given.
inline Kernel lower(const Kernel& kernel) {
    return expand(kernel);
}

} // namespace pyre::ir
