// A whole node of the tree sum from its outcomes, level by level, in loops that compilers turn into vector
// code. It is always inlined, so that each caller gets it in its own instruction set.
#pragma once

#include "runtime/math/tree_sum.h"

#include <algorithm>

namespace pyre {

// The most outcomes that one call takes. All its levels fit the first-level cache.
constexpr uint64_t kTallyTile = 1024;

using TallyFunction = Tally (*)(const double* outcomes, uint64_t count, double threshold);

// `count` is a power of two.
[[gnu::always_inline]] inline Tally tallyTile(const double* outcomes, uint64_t count, double threshold) {
    if (count < 2)
        return Tally::of(outcomes[0], threshold);

    // As integers in the order of the numbers, -0 lies below +0, and NaNs lie beyond the infinities.
    constexpr auto kFlip = [](int64_t bits) { return bits ^ ((bits >> 63) & INT64_MAX); };
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    uint64_t risky = 0;
    for (uint64_t i = 0; i < count; ++i) {
        const int64_t rank = kFlip(std::bit_cast<int64_t>(outcomes[i]));
        least = rank < least ? rank : least;
        most = rank > most ? rank : most;
        risky += outcomes[i] > threshold ? 1 : 0;
    }

    // Each level follows the one below it.
    alignas(64) double sums[kTallyTile];
    alignas(64) double spreads[kTallyTile];
    alignas(64) double tails[kTallyTile];
    for (uint64_t i = 0; i < count / 2; ++i) {
        const double left = outcomes[2 * i];
        const double right = outcomes[2 * i + 1];
        sums[i] = left + right;
        spreads[i] = ((right - left) * (right - left)) * 0.5;
        const uint64_t leftTail = std::bit_cast<uint64_t>(left) & (left > threshold ? UINT64_MAX : 0);
        const uint64_t rightTail = std::bit_cast<uint64_t>(right) & (right > threshold ? UINT64_MAX : 0);
        tails[i] = std::bit_cast<double>(leftTail) + std::bit_cast<double>(rightTail);
    }
    uint64_t below = 0;
    double share = 0.5; // dividing by a power of two is multiplying by its inverse
    double weight = 1;
    for (uint64_t nodes = count / 4; nodes > 0; nodes /= 2) {
        const uint64_t level = below + 2 * nodes;
#ifndef __clang__
#pragma GCC ivdep
#endif
        for (uint64_t i = 0; i < nodes; ++i) {
            const uint64_t left = below + 2 * i;
            const double gap = sums[left + 1] * share - sums[left] * share;
            sums[level + i] = sums[left] + sums[left + 1];
            spreads[level + i] = (spreads[left] + spreads[left + 1]) + (gap * gap) * weight;
            tails[level + i] = tails[left] + tails[left + 1];
        }
        below = level;
        share *= 0.5;
        weight *= 2;
    }

    Tally tally{count,
                risky,
                sums[below],
                spreads[below],
                tails[below],
                std::bit_cast<double>(kFlip(least)),
                std::bit_cast<double>(kFlip(most))};
    if (tally.least != tally.least || tally.most != tally.most)
        tally.least = tally.most = std::numeric_limits<double>::quiet_NaN();
    return tally;
}

} // namespace pyre
