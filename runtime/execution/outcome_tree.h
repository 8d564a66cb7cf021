// The tree sum of one call, whose nodes come in any order. Its memory grows with the gaps between them.
#pragma once

#include "runtime/backend/backend.h"

#include <map>
#include <span>

namespace pyre {

class OutcomeTree {
public:
    explicit OutcomeTree(const ir::Reduction& reduction) : reduction(reduction) {}

    void add(TreeNode node);
    void add(uint64_t first, std::span<const double> rows);

    // In order, and joined as far as they can be. The tree forgets them.
    std::vector<TreeNode> takeBefore(uint64_t end);

    // Once there is no gap. Its tallies are zeros if there are no samples.
    TreeNode total() const;

    ir::Reduction reduction; // may change while the tree is empty

private:
    std::map<uint64_t, TreeNode> nodes;
};

} // namespace pyre
