// The sizes that shape the traffic to and from a device. docs/internals/gpu-backends.md gives more reasons.
#pragma once

#include <algorithm>
#include <cstdint>

namespace pyre::gpu {

// A lane is a sequence of uploads, launches and downloads that run in order. Four are enough for an upload,
// a download and two kernels at once.
constexpr unsigned kLanes = 4;

// Staging memory comes in so many slots each way. A chunk is large enough to hide the cost of a driver call,
// and small enough that the first and last of a call, which overlap nothing, cost little.
constexpr unsigned kSlots = 8;
constexpr uint64_t kChunkBytes = uint64_t{4} << 20;

// What a backend and its device ask of the shared code. The defaults set no limit.
struct Limits {
    uint64_t budgetBytes = 0;                  // for all the buffers of the workspace together
    uint64_t bufferBytes = uint64_t{16} << 30; // of one; generated code counts its words in 31 bits
    uint64_t laneBufferBytes = 0;              // of a panel of a or c
    uint64_t transferBytes = UINT64_MAX;       // larger uploads and downloads are cut
    uint64_t chaosElements = UINT64_MAX;       // in one launch

    uint64_t tileBytes = UINT64_MAX; // of a tile of b
    uint64_t tileDepth = UINT64_MAX;
    uint64_t panelRows = 128; // panels have a multiple of so many rows, where memory allows
    uint64_t pitchUnit = 1;   // rows on the device begin at multiples of so many elements

    bool offsetsInBuffers = true; // else a launch sees only whole buffers, and each tile gets its own
    bool lanesOverlap = true;     // else all launches run one after another
};

// How device memory is divided: up to half for an input and an output in each lane, and the rest for what
// stays on the device.
struct Budget {
    static constexpr uint64_t kSmallest = uint64_t{64} << 10;

    Limits limits;
    uint64_t bytes = limits.budgetBytes; // less after an allocation has failed

    uint64_t laneBufferBytes() const { return std::min(bytes / (4 * kLanes), limits.laneBufferBytes); }
    uint64_t residentBytes() const { return bytes - 2 * kLanes * laneBufferBytes(); }
    uint64_t chunkBytes() const { return std::min(laneBufferBytes() / 2, kChunkBytes) / 256 * 256; }
};

constexpr uint64_t divideUp(uint64_t value, uint64_t divisor) {
    return value / divisor + (value % divisor != 0);
}

constexpr uint64_t roundUp(uint64_t value, uint64_t unit) {
    return divideUp(value, unit) * unit;
}

constexpr double shareOf(uint64_t part, uint64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
}

} // namespace pyre::gpu
