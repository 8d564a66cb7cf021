#version 450
#extension GL_GOOGLE_include_directive : require
// The steps of a reduction that follow the tree sum. backends/gpu/layout.h describes them.

#include "common.glsl"
#include "arithmetic.glsl"

layout(push_constant) uniform Arguments {
    uint firstGroup;
    uint64_t first;
    uint count;
    uint columns;
    uint groups;
    uint planAt;
    uint measures;
    uint brackets;
    uint bins;
    uint keptRoom;
    uint step;
    uint zero; // which the driver cannot fold into a sum
};

layout(std430, binding = 0) buffer Results { uint64_t results[]; };
layout(std430, binding = 1) writeonly buffer Returned { uint64_t returned[]; };
layout(std430, binding = 2) readonly buffer Resident { int64_t resident[]; };
layout(std430, binding = 3) buffer Halves { uint halves[]; }; // the results again, for counters of 32 bits

struct Gate {
    int64_t leastRank, mostRank;
    uint gate, column, kind;
    uint64_t operand;
};

shared double partial[kGroupSize];

const uint kNodeSamples = kGroupSize * kSamplesPerSummingThread;

uint nodes, sums, counters, partialSumsAt, sumsAt;

uint counterAt(uint index) {
    return 2 * (partialSumsAt + nodes * sums + index);
}

Gate gateAt(uint index) {
    const uint at = planAt + index * kGateWords;
    return Gate(resident[at], resident[at + 1], uint(resident[at + 2]), uint(resident[at + 3]),
                uint(resident[at + 4]), uint64_t(resident[at + 5]));
}

uint64_t bitsAt(uint row, uint column) {
    return results[kGauges + row * columns + column];
}

int64_t rankAt(uint row, uint column) {
    const int64_t bits = int64_t(bitsAt(row, column));
    return bits ^ ((bits >> 63) & int64_t(~kSign));
}

bool passes(Gate gate, uint row) {
    const int64_t rank = rankAt(row, gate.gate);
    return rank >= gate.leastRank && rank <= gate.mostRank;
}

double termOf(Gate gate, uint row) {
    uint64_t bits = zero;
    if (passes(gate, row)) {
        bits = gate.kind == kCountGate ? kOne + zero : bitsAt(row, gate.column);
        if (gate.kind > kSumGate) {
            const double gap = exactAdd(uint64BitsToDouble(bits), uint64BitsToDouble(gate.operand));
            bits = doubleBitsToUint64(exactMultiply(gap, gap));
        }
    }
    return uint64BitsToDouble(bits == kSign ? uint64_t(zero) : bits);
}

void sum(uint block, uint thread) {
    const Gate gate = gateAt(block % measures);
    const uint group = thread & (groups - 1);
    const uint row = block / measures * kNodeSamples + (thread - group) * kSamplesPerSummingThread + group;

    // As TreeSum::add: waiting[h] is a left child of height h.
    double waiting[5];
    for (uint i = 0; i < kSamplesPerSummingThread; ++i) {
        double node = termOf(gate, row + i * groups);
        int height = 0;
        for (; (i >> height & 1) != 0; ++height)
            node = exactAdd(waiting[height], node);
        waiting[height] = node;
    }

    partial[thread] = waiting[findMSB(kSamplesPerSummingThread)];
    for (uint apart = groups; apart < kGroupSize; apart *= 2) {
        barrier();
        if (((thread - group) & (2 * apart - 1)) == 0)
            partial[thread] = exactAdd(partial[thread], partial[thread + apart]);
    }
    if (thread < groups)
        results[partialSumsAt + block * groups + thread] = doubleBitsToUint64(partial[thread]);
}

// As in runtime/ir/reduction.h.
uint hashOfSample(uint64_t index) {
    const uint64_t mixed = (index + 1UL) * 0x9E3779B97F4A7C15UL;
    return uint((mixed ^ mixed >> 32) * 0xD1342543DE82EF95UL >> 32);
}

void keep(uint bracket, uint row) {
    const Gate gate = gateAt(measures + bracket);
    if (!passes(gate, row) || hashOfSample(first + row) > uint(gate.operand))
        return;
    const uint at = atomicAdd(halves[counterAt(kKeptWords)], gate.kind);
    if (uint64_t(at) + gate.kind > keptRoom) {
        atomicOr(halves[counterAt(kLackedRoom)], 1u);
        return;
    }
    const uint to = sumsAt + sums + counters + at;
    returned[to] = uint64_t(bracket) << 8 | (row & (groups - 1));
    for (uint i = 1; i < gate.kind; ++i)
        returned[to + i] = bitsAt(row, gate.column + i - 1);
}

void countInBin(uint column, uint row) {
    const uint edges = planAt + (measures + brackets) * kGateWords;
    const int64_t rank = rankAt(row, column);
    if (rank < resident[edges] || rank > resident[edges + bins])
        return;
    uint bin = 0;
    for (uint end = bins; end - bin > 1;) {
        const uint middle = (bin + end) / 2;
        if (resident[edges + middle] <= rank)
            bin = middle;
        else
            end = middle;
    }
    atomicAdd(halves[counterAt(kFirstCell + column * bins + bin)], 1u);
}

void collect(uint block, uint thread) {
    const uint items = brackets + (bins > 0 ? columns : 0);
    const uint item = block % items, row = block / items * kGroupSize + thread;
    if (item < brackets)
        keep(item, row);
    else
        countInBin(item - brackets, row);
}

void fold(uint word) {
    if (word >= sums) {
        if (word - sums < counters)
            returned[sumsAt + word] = halves[counterAt(word - sums)];
        return;
    }
    const uint own = partialSumsAt + word;
    for (uint apart = 1; apart < nodes; apart *= 2) {
        for (uint node = 0; node < nodes; node += 2 * apart)
            results[own + node * sums] =
                doubleBitsToUint64(exactAdd(uint64BitsToDouble(results[own + node * sums]),
                                            uint64BitsToDouble(results[own + (node + apart) * sums])));
    }
    returned[sumsAt + word] = results[own];
}

void main() {
    nodes = count / kNodeSamples;
    sums = measures * groups;
    counters = kFirstCell + columns * bins;
    partialSumsAt = kGauges + count * columns;
    sumsAt = kGauges + nodes * columns * kNodeWords;

    const uint block = firstGroup + gl_WorkGroupID.x;
    const uint thread = gl_LocalInvocationIndex;
    if (step == kSumStep)
        sum(block, thread);
    else if (step == kCollectStep)
        collect(block, thread);
    else if (step == kFoldStep)
        fold(block * kGroupSize + thread);
    else if (block * kGroupSize + thread < counters)
        halves[counterAt(block * kGroupSize + thread)] = 0;
}
