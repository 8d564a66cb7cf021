// Errors under Sobol sampling. Its points are not independent, but its scramblings are.
#pragma once

#include "runtime/math/draw_state.h"

#include <span>

namespace ash {

// A 95% interval reaches so many standard errors to each side.
constexpr double kNormalInterval = 1.959963984540054;

// Up to one point of each scrambling, the samples are independent.
inline bool errorsComeFromScramblings(uint64_t groups, uint64_t samples) {
    return groups > 1 && samples > groups;
}

// How the sums of the scramblings spread.
struct Scatter {
    Scatter(std::span<const double> sums, uint64_t samples);

    // The standard error of their total. It is itself estimated from few numbers, so it is widened by
    // Student's t, and serves for a 95% interval as any other does.
    double error;

    // Widened further if they are skewed, as where each has one point in a long tail, which decides its sum.
    double errorOfSkewed;
};

} // namespace ash
