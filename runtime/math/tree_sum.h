// Sums over samples follow one tree, so that no split of the work can change them. Node (h, j) covers the
// indices from j * 2^h up to (j + 1) * 2^h that exist, and without a right child it equals its left.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace pyre {

// What a node knows of its samples.
struct Tally {
    uint64_t count = 0;
    uint64_t risky = 0;
    double sum = 0;
    double spread = 0;  // the sum of squared distances from the mean
    double tailSum = 0; // of the risky samples, with +0 for the others
    double least = 0;
    double most = 0;

    static Tally of(double sample, double threshold) {
        const bool risky = sample > threshold;
        return {1, risky ? 1U : 0U, sample, 0, risky ? sample : 0, sample, sample};
    }
};

// NaN if either is, and -0 lies below +0.
inline double lesserOf(double a, double b) {
    if (a != a || b != b)
        return std::numeric_limits<double>::quiet_NaN();
    return a < b || (a == b && std::signbit(a)) ? a : b;
}

inline double greaterOf(double a, double b) {
    return -lesserOf(-a, -b);
}

inline Tally operator+(const Tally& left, const Tally& right) {
    const auto leftCount = static_cast<double>(left.count);
    const auto rightCount = static_cast<double>(right.count);
    const double gap = right.sum / rightCount - left.sum / leftCount;
    const double weight = (leftCount * rightCount) / (leftCount + rightCount);
    return {left.count + right.count,
            left.risky + right.risky,
            left.sum + right.sum,
            (left.spread + right.spread) + (gap * gap) * weight,
            left.tailSum + right.tailSum,
            lesserOf(left.least, right.least),
            greaterOf(left.most, right.most)};
}

// Takes the nodes of a tree from left to right. A Node is a double or a Tally.
template <typename Node>
class TreeSum {
public:
    // `span` is a power of two that divides the number of leaves so far. Only the last node may be short of
    // it.
    void add(Node node, uint64_t span = 1) {
        for (uint64_t position = leaves / span; (position & 1) != 0; position >>= 1)
            node = waiting[--depth] + node;
        waiting[depth++] = node;
        leaves += span;
    }

    // Node{} without any leaf.
    Node total() const {
        if (depth == 0)
            return Node{};
        Node node = waiting[depth - 1];
        for (size_t i = depth - 1; i-- > 0;)
            node = waiting[i] + node;
        return node;
    }

private:
    std::array<Node, 65> waiting; // left children, the largest first
    size_t depth = 0;
    uint64_t leaves = 0;
};

// The length of the largest whole node that starts at `first` and ends by `end`.
inline uint64_t largestNodeAt(uint64_t first, uint64_t end) {
    const uint64_t fits = std::bit_floor(end - first);
    const uint64_t aligned = first & (~first + 1);
    return aligned != 0 && aligned < fits ? aligned : fits;
}

} // namespace pyre
