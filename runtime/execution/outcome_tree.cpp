#include "runtime/execution/outcome_tree.h"

#include "runtime/backend/result_builder.h"

namespace pyre {

void OutcomeTree::add(TreeNode node) {
    while (true) {
        const auto sibling = nodes.find(node.first ^ node.count());
        if (sibling == nodes.end() || sibling->second.count() != node.count())
            break;
        if (sibling->first < node.first)
            std::swap(node, sibling->second);
        node.append(std::move(sibling->second), reduction);
        nodes.erase(sibling);
    }
    const uint64_t first = node.first;
    nodes.emplace(first, std::move(node));
}

void OutcomeTree::add(uint64_t first, std::span<const double> rows) {
    ResultBuilder builder(reduction);
    builder.addOutcomes(first, rows);
    for (TreeNode& node : builder.result.nodes)
        add(std::move(node));
}

std::vector<TreeNode> OutcomeTree::takeBefore(uint64_t end) {
    std::vector<TreeNode> taken;
    for (; !nodes.empty() && nodes.begin()->first < end; nodes.erase(nodes.begin()))
        taken.push_back(std::move(nodes.begin()->second));
    return taken;
}

TreeNode OutcomeTree::total() const {
    if (nodes.empty())
        return {0, std::vector<Tally>(reduction.columns)};
    TreeNode sum = nodes.rbegin()->second;
    for (auto earlier = std::next(nodes.rbegin()); earlier != nodes.rend(); ++earlier) {
        TreeNode left = earlier->second;
        left.append(std::move(sum), reduction);
        sum = std::move(left);
    }
    return sum;
}

} // namespace pyre
