// The eigenvalues and eigenvectors of a symmetric matrix.
#pragma once

#include <span>

namespace ash {

// Reads the lower triangle, whose elements are finite. The values ascend. Each vector is a row, of length 1,
// whose largest element is positive. Throws an Interruption after Ctrl-C, and a Refusal if the iteration
// fails.
void findEigenpairs(std::span<double* const> matrix, double* values, std::span<double* const> vectors);

} // namespace ash
