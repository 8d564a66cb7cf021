// The sizes that shape the traffic to and from a card.
#pragma once

#include <algorithm>
#include <cstdint>

namespace pyre::cuda {

// Streams: enough for an upload, a download and two kernels at once.
constexpr unsigned kLanes = 4;

// Pinned staging: so many slots each way. A slot is large enough to hide the cost of a driver call, and
// small enough that the first and last of a call, which overlap nothing, cost little.
constexpr unsigned kSlotsEachWay = 8;
constexpr uint64_t kLargestSlotBytes = uint64_t{4} << 20;

// Beyond this many threads, copying gains nothing: it has reached the speed of the bus.
constexpr unsigned kMostCopyThreads = 8;

// How the device memory that we allow ourselves is divided: up to half for an input and an output buffer
// in each lane, and the rest for what stays.
struct Budget {
    static constexpr uint64_t kSmallest = uint64_t{64} << 10;

    uint64_t bytes = 0;

    uint64_t residentBytes() const { return bytes - 2 * kLanes * laneBufferBytes(); }
    uint64_t laneBufferBytes() const { return std::min(bytes / (4 * kLanes), 2 * kLargestSlotBytes); }
    uint64_t slotBytes() const { return laneBufferBytes() / 2 / 256 * 256; }
};

constexpr unsigned lanesFor(uint64_t chunks) {
    return static_cast<unsigned>(std::min<uint64_t>(chunks, kLanes));
}

constexpr uint64_t divideUp(uint64_t value, uint64_t divisor) {
    return value / divisor + (value % divisor != 0);
}

constexpr uint64_t roundUp(uint64_t value, uint64_t unit) {
    return divideUp(value, unit) * unit;
}

} // namespace pyre::cuda
