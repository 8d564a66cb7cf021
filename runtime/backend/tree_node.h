// What a node of the tree sum knows of its samples' rows, under an ir::Reduction.
#pragma once

#include "runtime/ir/reduction.h"
#include "runtime/math/tree_sum.h"

#include <algorithm>
#include <vector>

namespace pyre {

// Its count is a power of two that divides `first`, unless it is the total of a call or of a stage.
struct TreeNode {
    uint64_t first = 0;
    std::vector<Tally> tallies{}; // by column

    // By measure, and then by group from that of `first` on. It lacks the groups that it has no sample of.
    std::vector<double> sums{};

    std::vector<uint64_t> kept{}; // samples inside brackets, in any order
    bool keptAll = true;

    // The histograms. Few samples are a list of their cells, so that a small node stays small.
    std::vector<uint32_t> cells{};
    std::vector<uint64_t> counts{};

    uint64_t count() const { return tallies[0].count; }
    uint64_t lanes(const ir::Reduction& reduction) const { return std::min(count(), reduction.groups); }

    // Takes in the samples that follow its own.
    void append(TreeNode&& right, const ir::Reduction& reduction);

    // Drops what is kept if it is too much, and counts the cells if they are many.
    void compact(const ir::Reduction& reduction);
    void countCells(const ir::Reduction& reduction);
};

} // namespace pyre
