#include "stdlib/numbers/conditioning.h"

#include "stdlib/numbers/tree_fold.h"

#include <algorithm>

namespace ash {

bool isNearlyConstant(std::span<const double> samples) {
    return std::ranges::all_of(samples, [&](double sample) { return isNear(sample, samples[0]); });
}

Conditioning Conditioning::of(std::span<const double> samples) {
    const double origin = isNearlyConstant(samples) ? samples[0] : 0;
    double largest = 0;
    for (const double sample : samples) {
        if (!std::isfinite(sample))
            return {};
        largest = std::max(largest, std::fabs(sample - origin));
    }
    return {origin, largest > 0 ? std::ilogb(largest) : 0};
}

double sumOver(std::span<const double> samples, double divisor) {
    const double sum = treeSum(samples);
    if (std::isfinite(sum))
        return sum / divisor;
    return foldTree(samples.size(), [&](size_t i) { return samples[i] * 0x1p-64; }) / divisor * 0x1p64;
}

} // namespace ash
