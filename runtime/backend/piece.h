// Every operation is a range of independent items, and a piece of one is just a smaller operation.
// Threads, streams, splits over devices and recovery from a lost device all work on pieces.
#pragma once

#include <cstdint>
#include <variant>

namespace pyre {

// Rows found through a table of pointers, or else at a fixed stride.
template <typename Element>
struct MatrixView {
    Element* const* table = nullptr;
    uint64_t firstColumn = 0; // added to each pointer of the table
    Element* base = nullptr;
    uint64_t stride = 0;

    Element* row(uint64_t index) const { return table ? table[index] + firstColumn : base + index * stride; }

    MatrixView from(uint64_t rowIndex, uint64_t column) const {
        if (table)
            return {table + rowIndex, firstColumn + column, nullptr, 0};
        return {nullptr, 0, base + rowIndex * stride + column, stride};
    }
};

// Cut by rows or by columns, never along k: each element of c is one chain of fused multiply-adds.
struct MatmulPiece {
    uint64_t m = 0, k = 0, n = 0;
    MatrixView<const double> a, b;
    MatrixView<double> c;
};

struct ChaosPiece {
    const double* input = nullptr;
    double* output = nullptr; // may equal input
    uint64_t count = 0;
    uint64_t iterations = 0;
};

// Samples `first` up to `first + count`; either may be odd. A sample is risky if s1 * s2 > bound.
struct MonteCarloPiece {
    uint64_t first = 0;
    uint64_t count = 0;
    uint64_t bound = 0;
    uint64_t seed = 0;
};

using Piece = std::variant<MatmulPiece, ChaosPiece, MonteCarloPiece>;

} // namespace pyre
