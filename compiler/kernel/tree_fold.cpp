#include "compiler/kernel/tree_fold.h"

#include <algorithm>

namespace ash::kernel {

namespace {

// The height of the tree over the longest array.
constexpr uint64_t kTreeLevels = 32;

// Nodes of so many elements are written out, which makes their counts constants.
constexpr int kBlockLevels = 3;
constexpr int kBlock = 1 << kBlockLevels;

TreeNode foldUnrolled(Term first, size_t count, const TreeFold& fold) {
    if (count == 1)
        return fold.leaf(first.ref);
    const size_t half = std::bit_floor(count - 1);
    const TreeNode left = foldUnrolled(first, half, fold);
    return fold.combine(left, foldUnrolled(first + wholeTerm(*first.cx, half), count - half, fold));
}

// As pyre::TreeSum: a stack holds the left children that still wait for a right one.
class StackFold {
public:
    StackFold(Context& cx, const TreeFold& fold) : cx(cx), fold(fold), stacks(fold.width) {
        std::ranges::generate(stacks, [&] { return newBuffer(cx, cx.whole(kTreeLevels)).storage; });
        depth = cx.emit(Op::Variable, cx.whole(0));
    }

    // Each low bit that is set in the index stands for a subtree that this node completes.
    void add(Ref index, const TreeNode& added) {
        const TreeNode node = each(Op::Variable, added);
        const Ref position = cx.emit(Op::Variable, index);
        repeatWhile(
            cx,
            [&] {
                return cx.emit(Op::NotEqual, cx.emit(Op::And, cx.emit(Op::Get, position), cx.whole(1)),
                               cx.whole(0));
            },
            [&] {
                combineInto(node);
                cx.emit(Op::Set, position, cx.emit(Op::ShiftRight, cx.emit(Op::Get, position), cx.whole(1)));
            });
        const Ref top = cx.emit(Op::Get, depth);
        for (size_t i = 0; i < fold.width; ++i)
            cx.emit(Op::Store, stacks[i], top, cx.emit(Op::Get, node[i]));
        cx.emit(Op::Set, depth, cx.emit(Op::Add, top, cx.whole(1)));
    }

    TreeNode total() {
        const TreeNode node = each(Op::Variable, fold.neutral ? fold.neutral() : pop());
        repeatWhile(
            cx, [&] { return cx.emit(Op::Less, cx.whole(0), cx.emit(Op::Get, depth)); },
            [&] { combineInto(node); });
        return each(Op::Get, node);
    }

private:
    TreeNode each(Op op, TreeNode refs, Ref second = kNoRef) {
        for (Ref& ref : refs)
            ref = cx.emit(op, ref, second);
        return refs;
    }

    TreeNode pop() {
        const Ref top = cx.emit(Op::Subtract, cx.emit(Op::Get, depth), cx.whole(1));
        cx.emit(Op::Set, depth, top);
        return each(Op::Load, stacks, top);
    }

    void combineInto(const TreeNode& variables) {
        const TreeNode left = pop();
        const TreeNode parent = fold.combine(left, each(Op::Get, variables));
        for (size_t i = 0; i < fold.width; ++i)
            cx.emit(Op::Set, variables[i], parent[i]);
    }

    Context& cx;
    const TreeFold& fold;
    TreeNode stacks; // an Array for each part of a node
    Ref depth;
};

} // namespace

TreeNode foldTree(Context& cx, Ref count, const TreeFold& fold) {
    if (const size_t few = shortCount(cx, count).value_or(0); few > 0)
        return foldUnrolled(wholeTerm(cx, 0), few, fold);
    StackFold tree(cx, fold);
    const Term blocks = fold.isRare ? wholeTerm(cx, 0) : Term(cx, count) >> kBlockLevels;
    if (!fold.isRare)
        loopUp(blocks.like(0), blocks,
               [&](Term block) { tree.add(block.ref, foldUnrolled(block * kBlock, kBlock, fold)); });
    loopUp(blocks * kBlock, {cx, count}, [&](Term index) { tree.add(index.ref, fold.leaf(index.ref)); });
    return tree.total();
}

// Adding -0 changes no number, so it can stand in for a missing right child.
Term treeSum(Context& cx, const Numbers& numbers) {
    const auto rightmost = [&]() -> TreeNode {
        return {select(Term(cx, numbers.length) == 0, realTerm(cx, 0), realTerm(cx, -0.0)).ref};
    };
    const auto leaf = [&](Ref index) -> TreeNode { return {numberAt(cx, numbers, index)}; };
    const auto add = [&](const TreeNode& left, const TreeNode& right) -> TreeNode {
        return {cx.emit(Op::Add, left[0], right[0])};
    };
    return {cx, foldTree(cx, numbers.length, {1, leaf, add, rightmost})[0]};
}

} // namespace ash::kernel
