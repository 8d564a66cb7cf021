// The passes over a tile of outcomes that make a whole node of the tree sum, in loops that compilers turn
// into vector code. They are always inlined, so that each caller gets them in its own instruction set.
#pragma once

#include "runtime/ir/reduction.h"
#include "runtime/math/tree_sum.h"

#include <algorithm>

namespace pyre {

// The most outcomes that one call takes. All its levels fit the first-level cache.
constexpr uint64_t kTallyTile = 1024;

// `count` is a power of two in each.
struct TileKernels {
    Tally (*tally)(const double* outcomes, uint64_t count, double threshold);

    // Sets a bit for each number that lies within, and returns how many do.
    uint64_t (*mark)(const double* numbers, uint64_t count, ir::Interval within, uint64_t* marks);

    // Gives a sum for each of so many lanes, which take the samples in turn.
    void (*sum)(const ir::Measure& measure, const double* gates, const double* numbers, uint64_t count,
                uint64_t lanes, double* sums);
};

template <bool kHasTail>
[[gnu::always_inline]] inline Tally tallyLevels(const double* outcomes, uint64_t count, double threshold) {
    if (count < 2)
        return Tally::of(outcomes[0], threshold);

    // As integers in the order of the numbers, -0 lies below +0, and NaNs lie beyond the infinities.
    constexpr auto kFlip = [](int64_t bits) { return bits ^ ((bits >> 63) & INT64_MAX); };
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    uint64_t risky = 0;

    // Each level follows the one below it.
    alignas(64) double sums[kTallyTile];
    alignas(64) double spreads[kTallyTile];
    alignas(64) double tails[kTallyTile];
    for (uint64_t i = 0; i < count / 2; ++i) {
        const double left = outcomes[2 * i];
        const double right = outcomes[2 * i + 1];
        const int64_t leftRank = kFlip(std::bit_cast<int64_t>(left)),
                      rightRank = kFlip(std::bit_cast<int64_t>(right));
        least = std::min(least, std::min(leftRank, rightRank));
        most = std::max(most, std::max(leftRank, rightRank));
        risky += kHasTail ? uint64_t{left > threshold} + uint64_t{right > threshold} : 0;
        sums[i] = left + right;
        spreads[i] = ((right - left) * (right - left)) * 0.5;
        const uint64_t leftTail = std::bit_cast<uint64_t>(left) & (left > threshold ? UINT64_MAX : 0);
        const uint64_t rightTail = std::bit_cast<uint64_t>(right) & (right > threshold ? UINT64_MAX : 0);
        if constexpr (kHasTail)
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
            if constexpr (kHasTail)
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
                kHasTail ? tails[below] : 0,
                std::bit_cast<double>(kFlip(least)),
                std::bit_cast<double>(kFlip(most))};
    if (tally.least != tally.least || tally.most != tally.most)
        tally.least = tally.most = std::numeric_limits<double>::quiet_NaN();
    return tally;
}

[[gnu::always_inline]] inline Tally tallyTile(const double* outcomes, uint64_t count, double threshold) {
    return threshold < std::numeric_limits<double>::infinity()
               ? tallyLevels<true>(outcomes, count, threshold)
               : tallyLevels<false>(outcomes, count, threshold);
}

[[gnu::always_inline]] inline uint64_t markTile(const double* numbers, uint64_t count, ir::Interval within,
                                                uint64_t* marks) {
    const auto bitFor = [&](uint64_t first, uint64_t i) __attribute__((always_inline)) {
        return uint64_t{within.holds(numbers[first + i])} << i;
    };
    uint64_t marked = 0;
    for (uint64_t first = 0; first < count; first += 64) {
        uint64_t bits = 0;
        if (count >= 64)
            for (uint64_t i = 0; i < 64; ++i)
                bits |= bitFor(first, i);
        else
            for (uint64_t i = 0; i < count; ++i)
                bits |= bitFor(first, i);
        marks[first / 64] = bits;
        marked += std::popcount(bits);
    }
    return marked;
}

[[gnu::always_inline]] inline void sumTile(const ir::Measure& measure, const double* gates,
                                           const double* numbers, uint64_t count, uint64_t lanes,
                                           double* sums) {
    // Each level follows the one below it.
    alignas(64) double terms[2 * kTallyTile];
    const auto fill = [&](ir::Measure::Kind kind) __attribute__((always_inline)) {
        ir::Measure own = measure;
        own.kind = kind;
        for (uint64_t i = 0; i < count; ++i)
            terms[i] = std::bit_cast<double>(std::bit_cast<uint64_t>(own.termFor(numbers[i])) &
                                             (own.within.holds(gates[i]) ? UINT64_MAX : 0));
    };
    if (measure.kind == ir::Measure::Count)
        fill(ir::Measure::Count);
    else if (measure.kind == ir::Measure::Sum)
        fill(ir::Measure::Sum);
    else
        fill(ir::Measure::Squares);

    const double* below = terms;
    for (uint64_t size = count / 2; size >= lanes; size /= 2) {
        double* __restrict level = terms + 2 * (count - 2 * size) + 2 * size;
        if (lanes == 1)
            for (uint64_t i = 0; i < size; ++i)
                level[i] = below[2 * i] + below[2 * i + 1];
        else
            for (uint64_t first = 0; first < size; first += lanes)
                for (uint64_t lane = 0; lane < lanes; ++lane)
                    level[first + lane] = below[2 * first + lane] + below[2 * first + lanes + lane];
        below = level;
    }
    std::copy_n(below, lanes, sums);
}

} // namespace pyre
