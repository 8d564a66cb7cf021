#include "runtime/placement/backlog.h"

#include "runtime/placement/tuning.h"

#include <cmath>

namespace pyre {

namespace {

using tuning::kThickSlab;

// With more regions, only the lowest is handed out, so that unfinished samples cannot pile up.
constexpr size_t kMostRegions = 256;

// Rounds to what kernels tile evenly, and leaves no sliver behind.
uint64_t extent(double wanted, uint64_t available) {
    if (wanted * 1.125 >= static_cast<double>(available))
        return available;
    const uint64_t grain = wanted >= 512 ? 128 : wanted >= 128 ? 32 : wanted >= 32 ? 8 : 1;
    const auto grains = static_cast<uint64_t>(std::round(wanted / static_cast<double>(grain)));
    return std::clamp<uint64_t>(grains * grain, 1, available);
}

// Whole rows if that makes a thick slab; else whole columns; else a square.
Region corner(const Region& from, double items) {
    Region piece = from;
    const double side = std::sqrt(items);
    const double thick = std::min(kThickSlab, side);
    const auto rows = static_cast<double>(from.rows);
    const auto columns = static_cast<double>(from.columns);
    const bool thin = std::min(rows, columns) < kThickSlab; // then only the long side is cut
    if (thin ? rows >= columns : items / columns >= thick) {
        piece.rows = extent(items / columns, from.rows);
    } else if (thin || items / rows >= thick) {
        piece.columns = extent(items / rows, from.columns);
    } else {
        piece.rows = extent(side, from.rows);
        piece.columns = extent(side, from.columns);
    }
    return piece;
}

} // namespace

Work partOf(const Work& whole, double fraction) {
    return whole.part(corner({0, whole.rows, 0, whole.columns}, whole.items() * fraction));
}

uint64_t roundedRows(uint64_t first, uint64_t rows) {
    const uint64_t grain = std::max<uint64_t>(std::bit_floor(rows) / 8, 1);
    return ((first + rows + grain - 1) & ~(grain - 1)) - first;
}

double Backlog::items() const {
    double total = 0;
    for (const Region& region : regions)
        total += region.items();
    return total;
}

bool Backlog::sharesRowsWith(const Region& strip) const {
    return std::any_of(regions.begin(), regions.end(),
                       [&](const Region& region) { return region.sharesRowsWith(strip); });
}

const Region* Backlog::openTo(Region::Need met) const {
    for (const Region& region : regions) {
        if (region.need <= met)
            return &region;
        if (region.need == Region::Need::Host || regions.size() > kMostRegions)
            break;
    }
    return nullptr;
}

Region Backlog::takeRows(const Region& from, uint64_t rows) {
    Region taken = from;
    taken.rows = std::min(rows, from.rows);
    const auto rest = regions.begin() + (&from - regions.data());
    rest->row += taken.rows;
    rest->rows -= taken.rows;
    if (rest->rows == 0)
        regions.erase(rest);
    return taken;
}

Region Backlog::take(double items, bool wholeRows) {
    // The smallest region that is large and thick enough, so that large ones stay whole; or else the largest.
    const double thick = std::min(kThickSlab, std::sqrt(items)) / 2;
    const auto suits = [&](const Region& region) {
        return !wholeRows && region.items() >= items &&
               (region.columns == 1 || static_cast<double>(std::min(region.rows, region.columns)) >= thick);
    };
    const auto chosen =
        std::min_element(regions.begin(), regions.end(), [&](const Region& a, const Region& b) {
            return suits(a) != suits(b) ? suits(a) : suits(a) ? a.items() < b.items() : a.items() > b.items();
        });
    const Region from = *chosen;
    regions.erase(chosen);
    Region piece = corner(from, items);
    if (wholeRows) {
        piece.rows = extent(std::max(items / static_cast<double>(from.columns), kThickSlab / 2), from.rows);
        piece.columns = from.columns;
    }
    giveBack({from.row, piece.rows, from.column + piece.columns, from.columns - piece.columns});
    giveBack({from.row + piece.rows, from.rows - piece.rows, from.column, from.columns});
    return piece;
}

void Backlog::giveBack(const Region& region) {
    if (region.rows == 0 || region.columns == 0)
        return;
    const auto next = std::ranges::upper_bound(regions, region.row, {}, &Region::row);
    if (next != regions.end() && next->row == region.end() && next->need == region.need &&
        next->column == region.column && next->columns == region.columns) {
        next->row = region.row;
        next->rows += region.rows;
    } else {
        regions.insert(next, region);
    }
}

} // namespace pyre
