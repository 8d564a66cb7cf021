// Orders numbers by their bits, in time linear in their count whatever they are. None may be a NaN.
#pragma once

#include <span>

namespace ash {

// Stable, so -0 and +0 keep their order. The two spans are equally long and do not overlap.
// False if Ctrl-C cut it short.
bool sortNumbers(std::span<const double> numbers, std::span<double> sorted);

// Writes the positions of the numbers in that order. False if Ctrl-C cut it short.
bool orderPositions(std::span<const double> numbers, double* positions);

// Finds what would stand at each of the ranks, which ascend, once the numbers were sorted.
void selectNumbers(std::span<const double> numbers, std::span<const size_t> ranks, double* found);

} // namespace ash
