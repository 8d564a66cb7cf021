// The two methods of `sensitivities`. Each throws a Refusal, or Raised.
#pragma once

#include "stdlib/compute/summary.h"
#include "stdlib/derivatives/inputs.h"

namespace ash {

// Below the reduction's limit, by the columns that are not derivatives.
constexpr size_t kMostSensitivities = 65'000;

struct Sensitivities {
    ColumnSummary outcome{};
    std::vector<double> gradient;
    std::vector<double> errors;
};

// By reverse mode, after a search for jumps.
Sensitivities alongPaths(const ComputeCall& call, SampleJob job, Inputs& inputs);

// By central differences on shared draws. `step` is a part of each input; without it, each finds its own.
Sensitivities byBumping(const ComputeCall& call, const SampleJob& job, Inputs& inputs,
                        std::optional<double> step);

} // namespace ash
