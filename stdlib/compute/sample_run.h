#pragma once

#include "stdlib/compute/samples.h"

#include <functional>

namespace ash {

// Runs a sample as ordinary calls, and writes the row that the job's kernel would. False after raising.
using RowFunction = std::function<bool(Samples& samples, uint64_t index, double* row)>;

// For a job whose rows Pyre reduces.
struct SampleReduction {
    pyre_reduction request;
    const RowFunction& runOnHost;
    std::span<const double> firstRow; // if sample 0 has been run
    const std::string& status;        // for the progress bar
};

// Most kernels are compiled within this time of their function's first translation.
constexpr double kUsualCompileSeconds = 0.15;

// What stdlib/derivatives/ and Attribution keep with a function, from call to call.
std::shared_ptr<void>& derivativesOf(Prototype* function);
std::shared_ptr<void>& originsOf(Prototype* function);

// False after raising, inside another model.
bool mayRunModel(const ComputeCall& call);

// Hands the job to Pyre, as a kernel if its function qualifies and the call can repay the translation. Gives
// the array of results, or none with a reduction.
Value runSamples(Vm& vm, const ComputeCall& call, SampleJob job, const SampleReduction* reduction = nullptr);

} // namespace ash
