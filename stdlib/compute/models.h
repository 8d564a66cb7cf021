// The builtins that take the user's own function.
#pragma once

#include "stdlib/compute/checks.h"

namespace ash {

Value iterateStep(const ComputeCall& call);
Value riskOfModel(const ComputeCall& call);
Value parallelMap(const ComputeCall& call);
Value simulate(const ComputeCall& call);

// The fields that both forms of monte_carlo_risk begin with.
Value riskRecord(Vm& vm, uint64_t iterations, uint64_t risky);

} // namespace ash
