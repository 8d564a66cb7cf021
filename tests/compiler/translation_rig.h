// Translates a script's function, and sets the kernel's plain meaning against ordinary calls.
#pragma once

#include "stdlib/compute/samples.h"

namespace test {

struct Verdict {
    std::vector<std::string> obstacles;
    pyre::ir::Kernel kernel;
    std::string listing;
    std::string fingerprint;
    std::string fault;     // the first difference, or a break of the IR's rules
    size_t finished = 0;   // samples that the kernel got right
    size_t raised = 0;     // that failed in both
    size_t handedOver = 0; // that failed only in the kernel
    size_t reused = 0;  // samples that a kernel got right which was made for earlier data, or reads in place
    uint64_t room = 0;  // the most that a sample needed
    uint64_t steps = 0; // instructions that were run
};

// From inside a builtin.
Verdict verdictOn(ash::Vm& vm, ash::SampleJob job);

// Runs the script. Each of its calls of `check_model(n, model)`, `check_risk(n, model)`, `check_map(data, f)`
// and `check_step(data, iterations, step)` gives a verdict. It may end early with `exit`, and its
// output is dropped. With `reuses`, each function's earlier kernels are checked too, wherever they still fit.
std::vector<Verdict> verdictsOf(const std::string& script, std::span<const ash::Builtin> moreBuiltins = {},
                                bool reuses = false);

} // namespace test
