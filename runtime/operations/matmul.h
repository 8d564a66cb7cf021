#pragma once

#include "runtime/operations/operation.h"

#include <algorithm>
#include <cmath>

namespace pyre {

// c = a * b. It is cut by rows or by columns, never along k: each element of c is one chain of fused
// multiply-adds.
struct MatmulPiece {
    static constexpr Operation kOperation{.name = "matmul",
                                          .rateUnit = "FLOP/s",
                                          .perUnitOfWork = 2,
                                          .numbersPerItem = 1,
                                          .twoDimensional = true,
                                          .runsOnGpus = true};

    uint64_t m = 0, k = 0, n = 0;
    MatrixView<const double> a, b;
    MatrixView<double> c;

    Grid grid() const { return {m, k, n}; }

    MatmulPiece part(const Region& at) const {
        return {at.rows, k, at.columns, a.from(at.row, 0), b.from(0, at.column), c.from(at.row, at.column)};
    }

    Operands operands() const { return {k, a, b, c}; }
    MatmulPiece with(const Operands& moved) const {
        return {m, k, n, moved.byRow, moved.byColumn, moved.output};
    }

    PieceResult reference() const {
        for (uint64_t i = 0; i < m; ++i) {
            double* sums = c.row(i);
            std::fill_n(sums, n, 0.0);
            for (uint64_t p = 0; p < k; ++p) {
                const double left = a.row(i)[p];
                const double* right = b.row(p);
                for (uint64_t j = 0; j < n; ++j)
                    sums[j] = std::fma(left, right[j], sums[j]);
            }
        }
        return {};
    }
};

} // namespace pyre
