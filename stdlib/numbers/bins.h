// A bin holds its left edge, and the last one its right edge too. Computing an edge rounds it, and a number
// that is meant to lie on it, as 0.3 on 3 * 0.1, must not fall into the bin below.
#pragma once

#include <span>
#include <vector>

namespace ash {

enum class Edges { Given, Computed };

// The least number in each bin, and then the greatest in the last.
std::vector<double> boundsOfBins(std::span<const double> edges, Edges kind);

// Passes over NaN, and what lies outside the ascending edges. A computed edge that would have shut such a
// number out is put right.
void countInBins(std::span<const double> xs, std::span<double> edges, Edges kind, double* counts);

} // namespace ash
