#pragma once

#include <span>

namespace ash {

// As `linspace`. Both ends are finite.
void spaceEvenly(double start, double end, std::span<double> numbers);

} // namespace ash
