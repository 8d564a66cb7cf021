// The part of a call that no target has been given yet, and how pieces are cut from it.
#pragma once

#include "runtime/operations/work.h"

#include <vector>

namespace pyre {

// The shape of a piece that holds about `fraction` of the work.
Work partOf(const Work& whole, double fraction);

// About `rows`, such that a piece from `first` ends at a round number. That makes few nodes of a tree sum,
// and whole tiles of a product.
uint64_t roundedRows(uint64_t first, uint64_t rows);

class Backlog {
public:
    explicit Backlog(const Region& all) { giveBack(all); }
    explicit Backlog(const Work& whole) : Backlog(Region{0, whole.rows, 0, whole.columns}) {}

    bool empty() const { return regions.empty(); }
    double items() const;
    bool sharesRowsWith(const Region& strip) const;

    // The region with the lowest rows.
    const Region& front() const { return regions.front(); }

    // The lowest region that a target may take now if it meets this need, or null.
    const Region* openTo(Region::Need met) const;

    // At most so many leading rows of one of the regions.
    Region takeRows(const Region& from, uint64_t rows);

    // About so many items, or fewer where no one region has them. The backlog must not be empty. With
    // `wholeRows` they come as rows of the largest region, even if that makes more.
    Region take(double items, bool wholeRows = false);

    void giveBack(const Region& region);

private:
    std::vector<Region> regions; // by first row
};

} // namespace pyre
