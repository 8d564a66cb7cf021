// What generated GPU code and the host must agree on. Memory is counted in words of 8 bytes.
//
// A launch runs one sample a thread, and sees four areas:
//   resident  the kernel's tables, the call's data, and the plan of its reduction
//   input     a row for each thread
//   results   kGauges words, and after them a row for each thread
//   scratch   the large arrays, with element i of thread t at i * count + t
//
// Every NaN in a row is kPlainNan. So a sample that stops early can say why in the first word of its row.
#pragma once

#include <cstdint>

namespace pyre::gpu {

// Part of each code target's name. Raise it when this file or Shape changes.
constexpr int kLayoutVersion = 2;

constexpr uint64_t kWordBytes = sizeof(uint64_t);
constexpr unsigned kGroupThreads = 256;

// Thread t, if 2^gaugeShift divides it, leaves the fuel that it burnt in gauge t >> gaugeShift.
constexpr unsigned kGauges = 32;

struct Arguments {
    uint64_t first; // the sample of thread 0
    uint64_t seed;
    uint64_t repeats;
    uint32_t count;
    uint32_t dataWords;
    uint32_t inputWidth;
    uint32_t rowWidth; // at least 1
    uint32_t fuel;     // for each sample's loops; below 2^31
    uint32_t room;
    uint32_t gaugeShift;
    uint32_t zero; // which a compiler cannot know
};

// A marker is kPlainNan plus one of these.
constexpr uint64_t kPlainNan = 0x7FF8000000000000;
constexpr uint32_t kFailed = 1;
constexpr uint32_t kCut = 2; // the driver ended a loop
constexpr uint32_t kOutOfFuel = 3;
constexpr uint32_t kHandedOver = 1 << 15; // plus the site
constexpr uint32_t kOutgrown = 1 << 16;   // plus the room that it asked for, up to ir::kMaxRoom + 1

// 0 for a number.
constexpr uint32_t stopIn(uint64_t word) {
    return word >> 32 == kPlainNan >> 32 ? static_cast<uint32_t>(word) : 0;
}

// The tree sum is a second launch. It turns the results into the same gauges, and after them a Node for
// each kNodeSamples rows and each column.
constexpr unsigned kSamplesPerSummingThread = 16;
constexpr unsigned kNodeSamples = kGroupThreads * kSamplesPerSummingThread;

// Turns a number's bits into an integer in the order of the numbers, and back. -0 lies below +0, kPlainNan
// above infinity, and the markers above that.
constexpr int64_t rankOf(int64_t bits) {
    return bits ^ ((bits >> 63) & INT64_MAX);
}

struct Node {
    uint64_t risky;
    double sum, spread, tailSum;
    int64_t leastRank, mostRank;
};

constexpr unsigned kNodeWords = sizeof(Node) / sizeof(uint64_t);

// The plan of an ir::Reduction is a Gate for each measure, one for each bracket, and the ranks of the edges.
// A row passes if the rank of its number `gate` is within the two.
struct Gate {
    int64_t leastRank, mostRank;
    uint64_t gate;
    uint64_t column;  // that is summed, or the first that is kept
    uint64_t kind;    // of the measure, or the words that are kept
    uint64_t operand; // the bits of the negated origin, or the largest hash that is kept
};

constexpr unsigned kGateWords = sizeof(Gate) / sizeof(uint64_t);
constexpr unsigned kCountGate = 0, kSumGate = 1;

// Measures that follow each other mostly have the same gate, which a group then reads once for so many.
constexpr unsigned kMeasuresAtOnce = 8;

// If it has a plan, the samples of a launch are one node of the tree sum, and these launches follow.
constexpr unsigned kClearStep = 0;   // a thread zeroes a counter
constexpr unsigned kSumStep = 1;     // a group sums some measures over kNodeSamples rows
constexpr unsigned kCollectStep = 2; // of so many rows, it keeps those in one bracket, or counts one column
constexpr unsigned kFoldStep = 3;    // a thread joins the parts of one sum, or returns a counter
constexpr unsigned kSteps = 4;

// The counters. Each has 32 bits of a word.
constexpr unsigned kKeptWords = 0, kLackedRoom = 1, kFirstCell = 2;

struct ReduceArguments {
    uint64_t first;
    uint32_t count;
    uint32_t columns;
    uint32_t groups;
    uint32_t planAt;
    uint32_t measures;
    uint32_t brackets;
    uint32_t bins;
    uint32_t keptRoom; // in words
    uint32_t step;
    uint32_t zero;

    constexpr bool hasPlan() const { return measures > 0 || bins > 0; }
    constexpr uint64_t nodes() const { return count / kNodeSamples; }
    constexpr uint64_t sums() const { return uint64_t{measures} * groups; }
    constexpr uint64_t counters() const { return hasPlan() ? kFirstCell + uint64_t{columns} * bins : 0; }
    constexpr uint64_t batches() const { return (measures + kMeasuresAtOnce - 1) / kMeasuresAtOnce; }
    constexpr uint64_t items() const { return brackets + (bins > 0 ? columns : 0); }

    // After the rows, the results hold the sums of each kNodeSamples, and the counters.
    constexpr uint64_t partialSumsAt() const { return kGauges + uint64_t{count} * columns; }
    constexpr uint64_t countersAt() const { return partialSumsAt() + nodes() * sums(); }
    constexpr uint64_t resultWords() const { return countersAt() + counters(); }

    // After the Nodes, the sums, the counters and the kept samples are returned.
    constexpr uint64_t sumsAt() const { return kGauges + nodes() * columns * kNodeWords; }
    constexpr uint64_t keptAt() const { return sumsAt() + sums() + counters(); }
    constexpr uint64_t returnedWords() const { return keptAt() + keptRoom; }

    constexpr uint64_t groupsOfStep() const {
        const auto groupsFor = [](uint64_t threads) { return (threads + kGroupThreads - 1) / kGroupThreads; };
        return step == kClearStep     ? groupsFor(counters())
               : step == kSumStep     ? nodes() * batches()
               : step == kCollectStep ? nodes() * items()
                                      : groupsFor(sums() + counters());
    }
};

// CUDA's kernels take this by value, and all else from it.
struct CudaArguments {
    Arguments common;
    uint64_t resident, input, results, scratch;
};

constexpr const char* kCudaEntry = "samples";

} // namespace pyre::gpu
