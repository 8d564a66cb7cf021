// Errors under Sobol sampling. Its points are not independent, but its scramblings are.
#pragma once

#include "runtime/math/draw_state.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace ash {

// A 95% interval reaches so many standard errors to each side.
constexpr double kNormalInterval = 1.959963984540054;

// Up to one point of each scrambling, the samples are independent.
inline bool errorsComeFromScramblings(uint64_t groups, uint64_t samples) {
    return groups > 1 && samples > groups;
}

// The standard error of the total of each scrambling's sum. It is itself estimated from few numbers, so it is
// widened by Student's t, and serves for a 95% interval as any other does.
inline double errorOfTotal(std::span<const double> sums, uint64_t samples) {
    static_assert(pyre::kScramblings == 32);
    constexpr double kStudentInterval = 2.039513446396408, kGroups = pyre::kScramblings;
    double total = 0, squares = 0;
    for (const double sum : sums)
        total += sum;
    for (uint64_t group = 0; group < sums.size(); ++group) {
        const uint64_t own = samples / sums.size() + (group < samples % sums.size() ? 1 : 0);
        const double gap = sums[group] - total / static_cast<double>(samples) * static_cast<double>(own);
        squares += gap * gap;
    }
    return std::sqrt(squares * (kGroups / (kGroups - 1))) * (kStudentInterval / kNormalInterval);
}

} // namespace ash
