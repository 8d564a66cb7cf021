// What generated GPU code and the host must agree on. Memory is counted in words of 8 bytes.
//
// A launch runs one sample a thread, and sees four areas:
//   resident  the kernel's tables, and after them the call's data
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

// The tree sum is a second launch. It turns results whose rows are one word wide into the same gauges, and
// after them a Node for each kNodeSamples rows.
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

// CUDA's kernels take this by value, and all else from it.
struct CudaArguments {
    Arguments common;
    uint64_t resident, input, results, scratch;
};

constexpr const char* kCudaEntry = "samples";

} // namespace pyre::gpu
