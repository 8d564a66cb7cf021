// The builtins that take the user's own function.
#pragma once

#include "stdlib/compute/checks.h"

namespace ash {

Value iterateStep(Vm& vm, const ComputeCall& call, Arguments args);
Value riskOfModel(Vm& vm, const ComputeCall& call, Arguments args);
Value parallelMap(Vm& vm, Arguments args);
Value simulate(Vm& vm, Arguments args);

// The fields that both forms of monte_carlo_risk begin with.
Value riskRecord(Vm& vm, uint64_t iterations, uint64_t risky);

} // namespace ash
