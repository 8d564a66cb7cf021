// The R of a tall matrix's QR factorisation, by Householder reflections.
#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace ash {

// Writes `count` rows from `first` on, with row i of column j at to[j * stride + i]. It runs on several
// threads.
using RowReader = std::function<void(size_t first, size_t count, double* to, size_t stride)>;

// Of the matrix whose column j was multiplied by 2^-exponents[j], so that no square leaves the range.
struct Triangle {
    size_t size = 0;
    std::vector<double> elements; // row after row
    std::vector<int> exponents;

    double at(size_t i, size_t j) const { return elements[i * size + j]; }
};

// Nothing if an element is not a finite number. Throws an Interruption after Ctrl-C.
std::optional<Triangle> triangularFactor(size_t rows, size_t columns, const RowReader& read);

// The first of so many columns that the earlier ones give but for rounding, or their count.
size_t firstDependent(const Triangle& r, size_t columns);

// The weights with which the earlier columns come nearest to this one, all as scaled.
std::vector<double> weightsFor(const Triangle& r, size_t column);

} // namespace ash
