#include "runtime/backend/result_builder.h"

namespace pyre {

Tally tallyPlainly(const double* outcomes, uint64_t count, double threshold) {
    return tallyTile(outcomes, count, threshold);
}

void ResultBuilder::addOutcomes(uint64_t first, std::span<const double> outcomes) {
    const uint64_t end = first + outcomes.size();
    for (uint64_t next = first; next < end;) {
        const uint64_t count = std::min(largestNodeAt(next, end), kTallyTile);
        addNode({next, tally(outcomes.data() + (next - first), count, threshold)});
        next += count;
    }
}

void ResultBuilder::addNode(const TreeNode& node) {
    TreeNode right = node;
    for (std::vector<TreeNode>& nodes = result.nodes; !nodes.empty(); nodes.pop_back()) {
        const TreeNode& left = nodes.back();
        const uint64_t count = right.tally.count;
        if (left.tally.count != count || left.first + count != right.first || (left.first & count) != 0)
            break;
        right = {left.first, left.tally + right.tally};
    }
    result.nodes.push_back(right);
}

void ResultBuilder::addLeftover(const Leftover& leftover) {
    if (leftover.count == 0)
        return;
    std::vector<Leftover>& list = result.leftovers;
    if (!list.empty() && list.back().cause == leftover.cause && list.back().site == leftover.site &&
        list.back().first + list.back().count == leftover.first)
        list.back().count += leftover.count;
    else
        list.push_back(leftover);
}

void ResultBuilder::add(const KernelResult& part) {
    for (const TreeNode& node : part.nodes)
        addNode(node);
    for (const Leftover& leftover : part.leftovers)
        addLeftover(leftover);
}

} // namespace pyre
