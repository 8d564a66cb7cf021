#include "runtime/execution/outcome_tree.h"

#include "runtime/backend/result_builder.h"

namespace pyre {

OutcomeTree OutcomeTree::ofPart(double threshold) {
    OutcomeTree tree(threshold);
    tree.firstGap = UINT64_MAX;
    return tree;
}

std::vector<TreeNode> OutcomeTree::nodesBefore(uint64_t end) const {
    std::vector<TreeNode> nodes;
    for (auto node = later.begin(); node != later.end() && node->first < end; ++node)
        nodes.push_back({node->first, node->second});
    return nodes;
}

void OutcomeTree::add(TreeNode node) {
    while (true) {
        const uint64_t span = node.tally.count;
        const auto sibling = later.find(node.first ^ span);
        if (sibling == later.end() || sibling->second.count != span)
            break;
        node = sibling->first < node.first ? TreeNode{sibling->first, sibling->second + node.tally}
                                           : TreeNode{node.first, node.tally + sibling->second};
        later.erase(sibling);
    }
    if (node.first != firstGap) {
        later.emplace(node.first, node.tally);
        return;
    }
    const auto append = [&](const Tally& tally) {
        leading.add(tally, tally.count);
        firstGap += tally.count;
    };
    append(node.tally);
    for (; !later.empty() && later.begin()->first == firstGap; later.erase(later.begin()))
        append(later.begin()->second);
}

void OutcomeTree::add(uint64_t first, std::span<const double> outcomes) {
    ResultBuilder builder(threshold);
    builder.addOutcomes(first, outcomes);
    for (const TreeNode& node : builder.result.nodes)
        add(node);
}

} // namespace pyre
