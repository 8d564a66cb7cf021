// Quantiles and shortfalls from the numbers at a few ranks. Rank 0 is the least.
#pragma once

#include "runtime/math/exact.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace ash {

// NumPy's formula, which never leaves the two ends, where it gives a number.
inline double interpolateRanks(double low, double high, double share) {
    const double width = high - low;
    if (share == 0 || low == high)
        return low;
    if (!std::isfinite(width))
        return low * (1 - share) + high * share;
    return share < 0.5 ? low + width * share : high - width * (1 - share);
}

// A share times a count may miss a whole number only because the share is rounded: 0.7 is not seven tenths.
// That lets in a neighbour with a weight near 1e-16.
inline std::optional<double> wholeButForRounding(double position, size_t count) {
    const double whole = pyre::floorOf(position + 0.5);
    const bool isNear = std::fabs(position - whole) <= static_cast<double>(count) * 0x1p-52;
    return isNear && whole != position && whole > 0 ? std::optional(whole) : std::nullopt;
}

// The neighbour is left out where it shows, as a huge or infinite one does. Otherwise NumPy's bits stay.
inline double unlessSpoilt(double withNeighbour, double without) {
    return std::fabs(withNeighbour - without) <= 0x1p-32 * std::fabs(without) && std::isfinite(without)
               ? withNeighbour
               : without;
}

// A quantile of `count` numbers lies between those at two ranks.
struct QuantileRanks {
    QuantileRanks(double share, size_t count)
        : last(count - 1), position(static_cast<double>(last) * share), lower(static_cast<size_t>(position)),
          upper(std::min(lower + 1, last)) {}

    double between(double atLower, double atUpper) const {
        double value = interpolateRanks(atLower, atUpper, position - static_cast<double>(lower));
        if (const std::optional<double> whole = wholeButForRounding(position, last))
            value = unlessSpoilt(value, static_cast<size_t>(*whole) == lower ? atLower : atUpper);
        return value + 0.0; // makes a zero +0, whichever of the two was found
    }

    size_t last;
    double position;
    size_t lower, upper;
};

// A shortfall is the mean of the largest `weight` numbers. The one at the boundary counts by a fraction.
struct ShortfallRank {
    ShortfallRank(double level, size_t count)
        : weight((1 - level) * static_cast<double>(count)),
          boundary(count - std::max<size_t>(static_cast<size_t>(-pyre::floorOf(-weight)), 1)) {}

    double weight;
    size_t boundary;
};

} // namespace ash
