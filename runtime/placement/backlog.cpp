#include "runtime/placement/backlog.h"

#include <cmath>

namespace pyre {

namespace {

// A thinner slab of a product spends its time reading the other operand.
constexpr double kThickSlab = 128;

// Rounds to what kernels tile evenly, and leaves no sliver behind.
uint64_t extent(double wanted, uint64_t available) {
    if (wanted * 1.125 >= static_cast<double>(available))
        return available;
    const uint64_t grain = wanted >= 512 ? 128 : wanted >= 128 ? 32 : wanted >= 32 ? 8 : 1;
    const auto grains = static_cast<uint64_t>(std::round(wanted / static_cast<double>(grain)));
    return std::clamp<uint64_t>(grains * grain, 1, available);
}

// Whole rows if that makes a thick slab, since a GPU then keeps B for the next piece; else whole columns;
// else a square.
Region corner(const Region& from, double items) {
    Region piece = from;
    const double side = std::sqrt(items);
    const double thick = std::min(kThickSlab, side);
    const auto rows = static_cast<double>(from.rows);
    const auto columns = static_cast<double>(from.columns);
    if (items / columns >= thick) {
        piece.rows = extent(items / columns, from.rows);
    } else if (items / rows >= thick) {
        piece.columns = extent(items / rows, from.columns);
    } else {
        piece.rows = extent(side, from.rows);
        piece.columns = extent(side, from.columns);
    }
    return piece;
}

} // namespace

Work partOf(const Work& whole, double fraction) {
    return corner({0, whole.rows, 0, whole.columns}, whole.items() * fraction).of(whole);
}

double Backlog::items() const {
    double total = 0;
    for (const Region& region : regions)
        total += region.items();
    return total;
}

Region Backlog::take(double items) {
    // The smallest region that is large enough, so that large ones stay whole; or else the largest.
    const auto chosen =
        std::min_element(regions.begin(), regions.end(), [&](const Region& a, const Region& b) {
            return a.items() >= items && b.items() >= items ? a.items() < b.items() : a.items() > b.items();
        });
    const Region from = *chosen;
    regions.erase(chosen);
    const Region piece = corner(from, items);
    giveBack({from.row, piece.rows, from.column + piece.columns, from.columns - piece.columns});
    giveBack({from.row + piece.rows, from.rows - piece.rows, from.column, from.columns});
    return piece;
}

void Backlog::giveBack(const Region& region) {
    if (region.rows > 0 && region.columns > 0)
        regions.push_back(region);
}

} // namespace pyre
