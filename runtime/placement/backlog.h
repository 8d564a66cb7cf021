// The part of a call that no target has been given yet, and how pieces are cut from it.
#pragma once

#include "runtime/placement/work.h"

#include <vector>

namespace pyre {

// A rectangle of a call's items. Only matmul has more than one column.
struct Region {
    uint64_t row = 0, rows = 0;
    uint64_t column = 0, columns = 0;

    double items() const { return static_cast<double>(rows) * static_cast<double>(columns); }
    bool sharesRowsWith(const Region& other) const {
        return row < other.row + other.rows && other.row < row + rows;
    }
    Work of(const Work& whole) const { return {whole.op, rows, whole.depth, columns}; }
};

// The shape of a piece that holds about `fraction` of the work.
Work partOf(const Work& whole, double fraction);

class Backlog {
public:
    explicit Backlog(const Work& whole) : regions{{0, whole.rows, 0, whole.columns}} {}

    bool empty() const { return regions.empty(); }
    double items() const;
    bool sharesRowsWith(const Region& strip) const;

    // About so many items, or fewer where no one region has them. The backlog must not be empty.
    // With `wholeRows` they come as rows of the largest region, even if that makes more, so that a GPU keeps
    // B.
    Region take(double items, bool wholeRows = false);

    void giveBack(const Region& region);

private:
    std::vector<Region> regions;
};

} // namespace pyre
