// Combines an array's numbers in the order of runtime/math/tree_sum.h, so that a kernel rounds as the
// host does.
#pragma once

#include "compiler/kernel/numbers.h"
#include "compiler/kernel/terms.h"

namespace ash::kernel {

// The Reals that describe some neighbouring elements, such as their count and their sum.
using TreeNode = std::vector<Ref>;

struct TreeFold {
    size_t width; // of each node
    std::function<TreeNode(Ref index)> leaf;
    std::function<TreeNode(const TreeNode& left, const TreeNode& right)> combine;

    // A node that changes nothing as a right child, and is the result for an empty array. Without one, the
    // caller must have required an element.
    std::function<TreeNode()> neutral{};

    bool isRare = false; // so short code matters more than speed
};

TreeNode foldTree(Context& cx, Ref count, const TreeFold& fold);

constexpr RareCase kExtremeSamples{"a summary of numbers that are infinite, huge or tiny",
                                   "scale them first"};

Term treeSum(Context& cx, const Numbers& numbers);

} // namespace ash::kernel
