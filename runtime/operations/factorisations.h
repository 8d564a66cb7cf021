// Each step of these depends on the one before, so they run as one piece. pyre.h defines their results.
#pragma once

#include "runtime/operations/operation.h"

namespace pyre {

struct CholeskyPiece {
    static constexpr Operation kOperation{.name = "cholesky",
                                          .rateUnit = "FLOP/s",
                                          .perUnitOfWork = 1.0 / 3,
                                          .twoDimensional = true,
                                          .divisible = false};

    uint64_t n = 0;
    MatrixView<const double> a;
    MatrixView<double> factor;

    Grid grid() const { return {n, n, n}; }
};

struct SolvePiece {
    static constexpr Operation kOperation{.name = "solve",
                                          .rateUnit = "FLOP/s",
                                          .perUnitOfWork = 2.0 / 3,
                                          .twoDimensional = true,
                                          .divisible = false};

    uint64_t n = 0;
    uint64_t columns = 0;
    MatrixView<const double> a, b;
    MatrixView<double> x;

    // A right-hand side costs three times what a column of a does.
    Grid grid() const { return {n, n, n + 3 * columns}; }
};

} // namespace pyre
