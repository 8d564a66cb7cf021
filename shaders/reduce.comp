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

shared double partial[kMeasuresAtOnce][kGroupSize];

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

double termOf(Gate gate, uint row) {
    uint64_t bits = gate.kind == kCountGate ? kOne + zero : bitsAt(row, gate.column);
    if (gate.kind > kSumGate) {
        const double gap = exactAdd(uint64BitsToDouble(bits), uint64BitsToDouble(gate.operand));
        bits = doubleBitsToUint64(exactMultiply(gap, gap));
    }
    return uint64BitsToDouble(bits == kSign ? uint64_t(zero) : bits);
}

// Of the rows whose bits are set. As in TreeSum::add, a left child of each height waits for its sibling.
double sumOf(Gate gate, uint row, uint passing) {
    const double none = uint64BitsToDouble(uint64_t(zero));
    double waiting[4] = {none, none, none, none};
    double node = none;
    while (passing != 0) {
        const int i = findLSB(passing);
        passing &= passing - 1;
        const int meets = passing == 0 ? 4 : findMSB(i ^ findLSB(passing)); // the next row, at this height
        node = termOf(gate, row + i * groups);
        [[unroll]] for (int height = 0; height < 4; ++height) {
            node = exactAdd(height < meets ? waiting[height] : none, node);
            waiting[height] = height < meets ? none : height == meets ? node : waiting[height];
        }
    }
    return node;
}

void sum(uint block, uint thread) {
    const uint batches = (measures + kMeasuresAtOnce - 1) / kMeasuresAtOnce;
    const uint node = block / batches, start = block % batches * kMeasuresAtOnce;
    const uint own = min(measures - start, kMeasuresAtOnce);
    const uint group = thread & (groups - 1);
    const uint row = node * kNodeSamples + (thread - group) * kSamplesPerSummingThread + group;

    int64_t ranks[kSamplesPerSummingThread];
    uint loaded = ~0u;
    for (uint measure = 0; measure < own; ++measure) {
        const Gate gate = gateAt(start + measure);
        if (gate.gate != loaded) {
            [[unroll]] for (uint i = 0; i < kSamplesPerSummingThread; ++i)
                ranks[i] = rankAt(row + i * groups, gate.gate);
        }
        loaded = gate.gate;
        uint passing = 0;
        [[unroll]] for (uint i = 0; i < kSamplesPerSummingThread; ++i)
            passing |= uint(ranks[i] >= gate.leastRank) << i & uint(ranks[i] <= gate.mostRank) << i;
        partial[measure][thread] = sumOf(gate, row, passing);
    }
    // The work of each level goes to the first threads.
    for (uint apart = groups; apart < kGroupSize; apart *= 2) {
        barrier();
        const uint pairs = kGroupSize / (2 * apart) * groups;
        for (uint task = thread; task < own * pairs; task += kGroupSize) {
            const uint measure = task >> findMSB(pairs), pair = task & (pairs - 1);
            const uint left = (pair >> findMSB(groups)) * 2 * apart + (pair & (groups - 1));
            partial[measure][left] = exactAdd(partial[measure][left], partial[measure][left + apart]);
        }
    }
    barrier();
    if (thread < own * groups)
        results[partialSumsAt + (node * measures + start) * groups + thread] =
            doubleBitsToUint64(partial[thread >> findMSB(groups)][group]);
}

// As in runtime/ir/reduction.h.
uint hashOfSample(uint64_t index) {
    const uint64_t mixed = (index + 1UL) * 0x9E3779B97F4A7C15UL;
    return uint((mixed ^ mixed >> 32) * 0xD1342543DE82EF95UL >> 32);
}

void keep(Gate gate, uint bracket, uint row) {
    const int64_t rank = rankAt(row, gate.gate);
    if (rank < gate.leastRank || rank > gate.mostRank || hashOfSample(first + row) > uint(gate.operand))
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
    const uint item = block % items, start = block / items * kNodeSamples;
    if (item < brackets) {
        const Gate gate = gateAt(measures + item);
        for (uint row = start + thread; row < start + kNodeSamples; row += kGroupSize)
            keep(gate, item, row);
    } else {
        for (uint row = start + thread; row < start + kNodeSamples; row += kGroupSize)
            countInBin(item - brackets, row);
    }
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
