// The tree sum of one call, whose nodes come in any order. Its memory grows with the gaps between them.
#pragma once

#include "runtime/backend/backend.h"

#include <map>
#include <span>

namespace pyre {

class OutcomeTree {
public:
    explicit OutcomeTree(double threshold) : threshold(threshold) {}

    // For part of a call, whose nodes are wanted in place of a total.
    static OutcomeTree ofPart(double threshold);
    std::vector<TreeNode> nodesBefore(uint64_t end) const;

    void add(TreeNode node);
    void add(uint64_t first, std::span<const double> outcomes);

    // Once there is no gap.
    Tally total() const { return leading.total(); }

private:
    double threshold;
    TreeSum<Tally> leading; // the samples before `firstGap`
    uint64_t firstGap = 0;
    std::map<uint64_t, Tally> later;
};

} // namespace pyre
