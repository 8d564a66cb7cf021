#include "backends/gpu/matmul_plan.h"

namespace pyre::gpu {
namespace {

// The kernels work in blocks of so many columns and steps along k, so tiles are multiples of them.
constexpr uint64_t kColumnUnit = 64;
constexpr uint64_t kDepthUnit = 16;

// Drivers may allow as few as 4,096 allocations in all.
constexpr uint64_t kMostTileBuffers = 512;

uint64_t wholeUnits(uint64_t value, uint64_t unit) {
    return std::max(value / unit, uint64_t{1}) * unit;
}

// The size of the fewest equal parts, none above `largest`, which is a multiple of `unit`.
uint64_t evenPart(uint64_t total, uint64_t largest, uint64_t unit) {
    return std::min(total, roundUp(divideUp(total, divideUp(total, largest)), unit));
}

} // namespace

MatmulPlan planMatmul(uint64_t m, uint64_t k, uint64_t n, const Budget& budget) {
    const Limits& limits = budget.limits;
    const uint64_t tileElements = limits.tileBytes / sizeof(double);
    const uint64_t residentElements = budget.residentBytes() / sizeof(double);
    const uint64_t longestRow =
        wholeUnits(budget.laneBufferBytes() / sizeof(double) / limits.panelRows, kColumnUnit);

    MatmulPlan plan{limits.pitchUnit};
    const uint64_t deepest = std::min({longestRow, limits.tileDepth, tileElements / kColumnUnit});
    plan.depth = evenPart(k, wholeUnits(deepest, kDepthUnit), kDepthUnit);
    plan.tilesPerStrip = divideUp(k, plan.depth);
    // A strip that does not fit is sent again for every panel, so a narrow one that fits is better.
    const uint64_t widest = std::min(tileElements, residentElements / plan.tilesPerStrip) / plan.depth;
    plan.columns = evenPart(n, wholeUnits(std::min(longestRow, widest), kColumnUnit), kColumnUnit);
    plan.strips = divideUp(n, plan.columns);
    plan.residentTiles =
        std::min({plan.tilesPerStrip * plan.strips, budget.residentBytes() / plan.bTileBytes(),
                  limits.offsetsInBuffers ? UINT64_MAX : kMostTileBuffers});

    // Even a product that fits one panel is cut, so that its transfers overlap its arithmetic.
    plan.rows = budget.laneBufferBytes() / plan.rowBytes(std::max(plan.depth, plan.columns));
    if (plan.rows > limits.panelRows)
        plan.rows =
            std::min(wholeUnits(plan.rows, limits.panelRows), roundUp(divideUp(m, kLanes), limits.panelRows));
    plan.rows = std::min(plan.rows, m);
    return plan;
}

} // namespace pyre::gpu
