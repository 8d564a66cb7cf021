// The tree of runtime/math/tree_sum.h, over the elements of an array.
#pragma once

#include "runtime/math/tree_sum.h"

#include <span>

namespace ash {

template <size_t kSpan, typename Leaf>
[[gnu::always_inline]] inline auto wholeNode(size_t first, const Leaf& leaf) {
    if constexpr (kSpan == 1)
        return leaf(first);
    else
        return wholeNode<kSpan / 2>(first, leaf) + wholeNode<kSpan / 2>(first + kSpan / 2, leaf);
}

// `leaf(i)` gives the node of sample i. Low nodes are unrolled, which makes their counts constants.
template <typename Leaf>
auto foldTree(size_t count, const Leaf& leaf) {
    constexpr size_t kUnrolled = 32;
    pyre::TreeSum<decltype(leaf(0))> tree;
    size_t next = 0;
    for (; next + kUnrolled <= count; next += kUnrolled)
        tree.add(wholeNode<kUnrolled>(next, leaf), kUnrolled);
    for (; next < count; ++next)
        tree.add(leaf(next));
    return tree.total();
}

inline double treeSum(std::span<const double> xs) {
    return foldTree(xs.size(), [&](size_t i) { return xs[i]; });
}

} // namespace ash
