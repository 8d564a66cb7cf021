#include "runtime/backend/tree_node.h"

namespace pyre {

namespace {

template <typename Number>
void addEach(std::vector<Number>& sums, const std::vector<Number>& more) {
    for (size_t i = 0; i < more.size(); ++i)
        sums[i] += more[i];
}

// For nodes of which at least one lacks some groups.
std::vector<double> unevenSums(const TreeNode& left, const TreeNode& right, const ir::Reduction& reduction) {
    const uint64_t lanes = std::min(left.count() + right.count(), reduction.groups);
    const uint64_t measures = left.sums.size() / left.lanes(reduction);
    std::vector<double> sums(measures * lanes);
    for (const TreeNode* part : {&left, &right}) {
        const uint64_t own = part->lanes(reduction), offset = part->first - left.first;
        for (uint64_t measure = 0; measure < measures; ++measure)
            for (uint64_t lane = 0; lane < own; ++lane)
                sums[measure * lanes + ((offset + lane) & (reduction.groups - 1))] +=
                    part->sums[measure * own + lane];
    }
    return sums;
}

} // namespace

void TreeNode::append(TreeNode&& right, const ir::Reduction& reduction) {
    if (count() % reduction.groups == 0 && right.count() >= reduction.groups)
        addEach(sums, right.sums);
    else
        sums = unevenSums(*this, right, reduction);
    for (size_t column = 0; column < tallies.size(); ++column)
        tallies[column] = tallies[column] + right.tallies[column];

    keptAll = keptAll && right.keptAll && kept.size() + right.kept.size() <= reduction.mostKept;
    if (kept.size() < right.kept.size())
        kept.swap(right.kept);
    if (keptAll)
        kept.insert(kept.end(), right.kept.begin(), right.kept.end());

    cells.insert(cells.end(), right.cells.begin(), right.cells.end());
    if (counts.empty())
        counts = std::move(right.counts);
    else
        addEach(counts, right.counts);
    compact(reduction);
}

void TreeNode::compact(const ir::Reduction& reduction) {
    keptAll = keptAll && kept.size() <= reduction.mostKept;
    if (!keptAll)
        kept = std::vector<uint64_t>();
    if (!cells.empty() && (!counts.empty() || cells.size() >= reduction.cells()))
        countCells(reduction);
}

void TreeNode::countCells(const ir::Reduction& reduction) {
    counts.resize(reduction.cells());
    for (const uint32_t cell : cells)
        ++counts[cell];
    cells = std::vector<uint32_t>();
}

} // namespace pyre
