#include "stdlib/compute/scramblings.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace ash {

namespace {

static_assert(pyre::kScramblings == 32);
constexpr double kGroups = pyre::kScramblings;
constexpr double kStudentInterval = 2.039513446396408;

// Edgeworth's series widens by 1.1 times the squared skewness over the count. But the runs that miss are
// those that show too little skewness. With these, simulated tails from none to a lognormal's get 93.5
// to 96.5%.
constexpr double kWideningForSkew = 2.5;
constexpr double kMostSquaredSkew = 4;

} // namespace

Scatter::Scatter(std::span<const double> sums, uint64_t samples) {
    const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / static_cast<double>(samples);
    std::array<double, pyre::kScramblings> gaps{};
    double squares = 0, skew = 0;
    for (uint64_t group = 0; group < gaps.size(); ++group) {
        const uint64_t own = samples / gaps.size() + (group < samples % gaps.size() ? 1 : 0);
        gaps[group] = sums[group] - mean * static_cast<double>(own);
        squares += gaps[group] * gaps[group];
    }
    for (const double gap : gaps) {
        const double standard =
            squares > 0 && std::isfinite(squares) ? gap / std::sqrt(squares / kGroups) : 0;
        skew += standard * standard * standard / kGroups;
    }
    error = std::sqrt(squares * (kGroups / (kGroups - 1))) * (kStudentInterval / kNormalInterval);
    errorOfSkewed = error * (1 + kWideningForSkew * std::min(skew * skew, kMostSquaredSkew) / kGroups);
}

} // namespace ash
