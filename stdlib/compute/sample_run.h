#pragma once

#include "stdlib/compute/samples.h"

namespace ash {

// Hands the job to Pyre, as a kernel if its function qualifies and the call can repay the translation. Gives
// the array of results, or for a risk model fills `tally` and gives none.
Value runSamples(Vm& vm, const ComputeCall& call, SampleJob job, pyre_tally* tally = nullptr);

} // namespace ash
