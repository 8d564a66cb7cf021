// Gaussian elimination with partial pivoting, which trusts whatever pivots are not plainly rounding.
#pragma once

#include "backends/cpu/elimination.h"

#include <span>

namespace pyre::cpu {

struct Elimination {
    SolvePiece system;

    // Further columns beside b and x, for whoever wants to know how far to trust the result.
    uint64_t probes = 0;
    MatrixView<const double> probesB{};
    Matrix probesX{};

    std::span<const int>
        rowExponents{}; // if there are any, each equation is first scaled by such a power of 2
};

Verdict eliminate(const Elimination& problem, const RunContext& context, Processor& processor);

} // namespace pyre::cpu
