#version 450
#extension GL_GOOGLE_include_directive : require
// A group turns one column of its samples into one node of runtime/math/tree_sum.h.

#include "common.glsl"
#include "arithmetic.glsl"

layout(push_constant) uniform Arguments {
    uint firstGroup;
    int64_t thresholdRank;
    uint64_t zero; // which the driver cannot fold into a sum
    uint columns;
};

struct Node {
    uint64_t risky;
    double sum, spread, tailSum;
    int64_t leastRank, mostRank;
};

layout(std430, binding = 0) readonly buffer Outcomes {
    uint64_t gauges[kGauges];
    int64_t outcomes[];
};
layout(std430, binding = 1) writeonly buffer Nodes {
    uint64_t gaugesBack[kGauges];
    Node nodes[];
};

shared Node partial[kGroupSize];

Node leaf(uint index) {
    const int64_t bits = outcomes[index];
    const int64_t rank = bits ^ ((bits >> 63) & int64_t(~kSign));
    const bool risky = rank > thresholdRank && rank <= int64_t(kInfinity);
    return Node(risky ? 1UL : 0UL, int64BitsToDouble(bits), uint64BitsToDouble(zero),
                uint64BitsToDouble(risky ? uint64_t(bits) : zero), rank, rank);
}

// Each has 2^height samples, and dividing by that is multiplying by its inverse.
Node joined(Node left, Node right, int height) {
    const double share = twoToThe(-height);
    const double gap = exactAdd(exactMultiply(right.sum, share), exactMultiply(left.sum, -share));
    const double added = exactMultiply(exactMultiply(gap, gap), twoToThe(height - 1));
    return Node(left.risky + right.risky, exactAdd(left.sum, right.sum),
                exactAdd(exactAdd(left.spread, right.spread), added), exactAdd(left.tailSum, right.tailSum),
                min(left.leastRank, right.leastRank), max(left.mostRank, right.mostRank));
}

void main() {
    const uint group = firstGroup + gl_WorkGroupID.x;
    const uint thread = gl_LocalInvocationIndex;
    if (group == 0 && thread < kGauges)
        gaugesBack[thread] = gauges[thread];

    // As TreeSum::add: waiting[h] is a left child of height h.
    const int kOwnHeight = findMSB(kSamplesPerSummingThread);
    const uint row = (group / columns * kGroupSize + thread) * kSamplesPerSummingThread;
    Node waiting[5];
    for (uint i = 0; i < kSamplesPerSummingThread; ++i) {
        Node node = leaf((row + i) * columns + group % columns);
        int height = 0;
        for (; (i >> height & 1) != 0; ++height)
            node = joined(waiting[height], node, height);
        waiting[height] = node;
    }

    partial[thread] = waiting[kOwnHeight];
    for (int level = 0; 1 << level < kGroupSize; ++level) {
        barrier();
        if (thread % (2 << level) == 0)
            partial[thread] = joined(partial[thread], partial[thread + (1 << level)], kOwnHeight + level);
    }
    if (thread == 0)
        nodes[group] = partial[0];
}
