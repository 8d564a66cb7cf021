#include "backends/cuda/matmul_plan.h"

#include "backends/cuda/arguments.h"

namespace pyre::cuda {
namespace {

constexpr uint64_t kPanelRows = kTensorTileRows;

uint64_t wholeUnits(uint64_t value, uint64_t unit) {
    return std::max(value / unit, uint64_t{1}) * unit;
}

// The size of the fewest equal parts, none above `largest`, which is a multiple of `unit`.
uint64_t evenPart(uint64_t total, uint64_t largest, uint64_t unit) {
    return std::min(total, roundUp(divideUp(total, divideUp(total, largest)), unit));
}

} // namespace

MatmulPlan planMatmul(uint64_t m, uint64_t k, uint64_t n, Budget budget) {
    const uint64_t panelElements = budget.laneBufferBytes() / sizeof(double);
    const uint64_t residentElements = budget.residentBytes() / sizeof(double);
    const uint64_t longestRow = wholeUnits(panelElements / kPanelRows, kTileColumns);

    MatmulPlan plan;
    plan.depth = evenPart(k, longestRow, kTileDepth);
    plan.tilesPerStrip = divideUp(k, plan.depth);
    // A strip that does not fit is sent again for every panel, so a narrow one that fits is better.
    const uint64_t widestThatFits =
        wholeUnits(residentElements / plan.tilesPerStrip / plan.depth, kTileColumns);
    plan.columns = evenPart(n, std::min(longestRow, widestThatFits), kTileColumns);
    plan.strips = divideUp(n, plan.columns);
    plan.residentTiles =
        std::min(plan.tilesPerStrip * plan.strips, budget.residentBytes() / plan.bTileBytes());

    // Even a product that fits one panel is cut, so that its transfers overlap its arithmetic.
    plan.rows = panelElements / MatmulPlan::pitchOf(std::max(plan.depth, plan.columns));
    if (plan.rows > kPanelRows)
        plan.rows = std::min(wholeUnits(plan.rows, kPanelRows), roundUp(divideUp(m, kLanes), kPanelRows));
    plan.rows = std::min(plan.rows, m);
    return plan;
}

} // namespace pyre::cuda
