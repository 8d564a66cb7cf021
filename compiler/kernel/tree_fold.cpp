#include "compiler/kernel/tree_fold.h"

#include <algorithm>

namespace ash::kernel {

namespace {

// The height of the tree over the longest array.
constexpr uint64_t kTreeLevels = 32;

TreeNode foldUnrolled(std::span<const Ref> numbers, const TreeFold& fold) {
    if (numbers.size() == 1)
        return fold.leaf(numbers[0]);
    const size_t half = std::bit_floor(numbers.size() - 1);
    const TreeNode left = foldUnrolled(numbers.first(half), fold);
    return fold.combine(left, foldUnrolled(numbers.subspan(half), fold));
}

// As pyre::TreeSum: a stack holds the left children that still wait for a right one.
class StackFold {
public:
    StackFold(Context& cx, const TreeFold& fold) : cx(cx), fold(fold), stacks(fold.width) {
        std::ranges::generate(stacks, [&] { return newBuffer(cx, cx.whole(kTreeLevels)).storage; });
        depth = cx.emit(Op::Variable, cx.whole(0));
    }

    // Each low bit that is set in the index stands for a subtree that this element completes.
    void add(Ref index, Ref number) {
        const TreeNode node = each(Op::Variable, fold.leaf(number));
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

TreeNode foldTree(Context& cx, const Numbers& numbers, const TreeFold& fold) {
    if (!numbers.items.empty())
        return foldUnrolled(numbers.items, fold);
    StackFold tree(cx, fold);
    forEachIndex(cx, numbers.length, [&](Ref index) { tree.add(index, numberAt(cx, numbers, index)); });
    return tree.total();
}

} // namespace ash::kernel
