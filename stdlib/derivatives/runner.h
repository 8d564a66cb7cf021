// Hands differentiated kernels to Pyre. What it leaves to the host is evaluated from the same IR.
#pragma once

#include "runtime/ir/derivative/program.h"
#include "stdlib/compute/sample_run.h"

namespace ash {

namespace derivative = pyre::ir::derivative;

// Thrown once an error of the script has been raised.
struct Raised {};

// With `prefersHost`, Pyre is loaded only for a kernel that has had much work, and only if it is there.
derivative::Runner runnerFor(const ComputeCall& call, bool prefersHost = false);

// Runs a kernel in Mode::Risk. `onHost` writes a sample's row. Gives false as soon as that does.
bool reduceRows(const ComputeCall& call, derivative::Program& program, const pyre::ir::Arguments& arguments,
                uint64_t count, const SampleReduction& reduction,
                const std::function<bool(uint64_t sample, double* row)>& onHost);

} // namespace ash
