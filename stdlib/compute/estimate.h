#pragma once

#include "stdlib/compute/checks.h"
#include "stdlib/option_map.h"

#include "runtime/ir/kernel.h"

namespace ash {

Value estimate(const ComputeCall& call);

// The option "sampling". Throws a Refusal.
pyre::ir::Sampling samplingOf(const OptionMap& options);

} // namespace ash
