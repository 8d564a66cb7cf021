#include "runtime/backend/result_builder.h"

namespace pyre {

namespace {

constexpr size_t kMostHandOvers = 4096;
constexpr size_t kFewestHandOvers = 4;
constexpr size_t kWordsForHandOvers = size_t{1} << 19;

} // namespace

size_t ResultBuilder::mostHandOvers(const ir::Reduction& reduction) {
    const size_t words =
        reduction.columns * sizeof(Tally) / sizeof(double) + reduction.measures() * reduction.groups;
    return std::clamp(kWordsForHandOvers / words, kFewestHandOvers, kMostHandOvers);
}

void ResultBuilder::addOutcomes(uint64_t first, std::span<const double> rows) {
    if (reduction.columns == 1)
        addColumns(first, rows.size(), {rows.data(), 0});
    else
        addCopies(first, rows.size() / reduction.columns, rows.data(), reduction.columns, 1);
}

void ResultBuilder::addColumns(uint64_t first, uint64_t count, Columns rows) {
    if (!reduction.scales.empty())
        return addCopies(first, count, rows.numbers, 1, rows.pitch);
    for (uint64_t done = 0; done < count;) {
        const uint64_t size = std::min(largestNodeAt(first + done, first + count), kTallyTile);
        addNode(reduceTile(reduction, *kernels, first + done, size, {rows.numbers + done, rows.pitch}));
        done += size;
    }
}

// For rows that have to be transposed or scaled.
void ResultBuilder::addCopies(uint64_t first, uint64_t count, const double* numbers, uint64_t rowStep,
                              uint64_t columnStep) {
    const uint64_t most = std::min(count, samplesInTile(reduction.columns));
    std::vector<double> tile(most * reduction.columns);
    for (uint64_t done = 0; done < count;) {
        const uint64_t size = std::min(largestNodeAt(first + done, first + count), most);
        for (uint64_t column = 0; column < reduction.columns; ++column) {
            const double scale = reduction.scales.empty() ? 1 : reduction.scales[column];
            for (uint64_t i = 0; i < size; ++i)
                tile[column * size + i] = numbers[(done + i) * rowStep + column * columnStep] * scale;
        }
        addNode(reduceTile(reduction, *kernels, first + done, size, {tile.data(), size}));
        done += size;
    }
}

void ResultBuilder::addNode(TreeNode node) {
    for (std::vector<TreeNode>& nodes = result.nodes; !nodes.empty(); nodes.pop_back()) {
        TreeNode& left = nodes.back();
        const uint64_t count = node.count();
        if (left.count() != count || left.first + count != node.first || (left.first & count) != 0)
            break;
        left.append(std::move(node), reduction);
        node = std::move(left);
    }
    result.nodes.push_back(std::move(node));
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

void ResultBuilder::add(KernelResult part) {
    for (TreeNode& node : part.nodes)
        addNode(std::move(node));
    for (const Leftover& leftover : part.leftovers)
        addLeftover(leftover);
}

} // namespace pyre
