// Cholesky factors and linear systems. Their steps depend on each other, so they are no range of pieces, and
// only the CPU backend has them. pyre.h defines their results.
#pragma once

#include "runtime/backend/backend.h"

namespace pyre {

struct CholeskyProblem {
    uint64_t n = 0;
    MatrixView<const double> a;
    MatrixView<double> factor;
};

struct LinearSystem {
    uint64_t n = 0;
    uint64_t columns = 0;
    MatrixView<const double> a, b;
    MatrixView<double> x;
};

struct Verdict {
    enum class Kind { Done, Cancelled, NotSemidefinite, Singular, NearlySingular, Unstable, NotFinite };

    Kind kind = Kind::Done;
    uint64_t row = 0; // at fault
};

// `cpu` comes from makeCpuDevice. Both may throw std::bad_alloc.
Verdict runOnCpu(Device& cpu, const CholeskyProblem& problem, const RunContext& context);
Verdict runOnCpu(Device& cpu, const LinearSystem& system, const RunContext& context);

} // namespace pyre
