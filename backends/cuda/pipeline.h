// The road to a card and back: lanes, each a stream, and two rings of pinned slots.
//
// Work in one lane runs in order, and lanes overlap. The card never touches the caller's memory, only the
// slots, so whatever goes wrong, an output is either written whole by its `drain` or left alone.
#pragma once

#include "backends/cuda/budget.h"
#include "backends/cuda/context.h"
#include "backends/cuda/copy_team.h"
#include "runtime/backend/backend.h"

#include <array>
#include <cstring>
#include <functional>

namespace pyre::cuda {

// Thrown when the watcher asks to stop.
struct Cancellation {};

struct Launch {
    CUfunction kernel = nullptr;
    uint64_t blocksX = 1, blocksY = 1;
    unsigned threads = 0;
    unsigned sharedBytes = 0;
};

// The 64-bit sum that a kernel left at the start of a download.
inline uint64_t counterIn(const std::byte* slot) {
    uint64_t counter = 0;
    std::memcpy(&counter, slot, sizeof counter);
    return counter;
}

class Pipeline {
public:
    using Fill = std::function<void(std::byte* slot)>;
    using Drain = std::function<void(const std::byte* slot)>;

    Pipeline(Context& context, uint64_t slotBytes);

    // A run begins here, and ends with finish() or, after an exception, with abandon().
    void begin(const RunContext& context);
    void finish();
    // Forgets the pending downloads. False if the card may still be at work.
    bool abandon() noexcept;

    // Calls `fill` at once. The bytes must fit a slot.
    void upload(unsigned lane, CUdeviceptr to, uint64_t bytes, const Fill& fill);
    // Calls `drain` when the slot is needed again, or in finish(). Drains run in the order of their
    // downloads.
    void download(unsigned lane, CUdeviceptr from, uint64_t bytes, Drain drain);
    // Waits for the oldest download that is pending, and drains it.
    void drainOldest();
    void zero(unsigned lane, CUdeviceptr address, uint64_t bytes);

    template <typename Arguments>
    void launch(unsigned lane, const Launch& launch, Arguments arguments) {
        launchWith(lane, launch, &arguments);
    }

    // What is queued in `lane` from now on runs after all that the other lanes hold now, or the reverse.
    void waitForOthers(unsigned lane);
    void makeOthersWait(unsigned lane);

    // For fills and drains: spreads a copy over the threads that the run may use.
    void share(uint64_t items, uint64_t itemBytes, const CopyTeam::Copy& copy) {
        team.share(items, itemBytes, run.threads, copy);
    }

    void copyWords(void* to, const void* from, uint64_t words);

    void advance(double shareOfPiece) { progress += shareOfPiece; }

private:
    struct Lane {
        CUstream stream = nullptr;
        CUevent mark = nullptr;
    };

    struct Slot {
        std::byte* memory = nullptr;
        CUevent copied = nullptr;
        bool inFlight = false;
        Drain drain;
        uint64_t bytes = 0; // to be drained
    };

    struct Ring {
        std::array<Slot, kSlotsEachWay> slots;
        unsigned oldest = 0;
    };

    Slot& takeOldest(Ring& ring);
    void settle(Slot& slot);
    void markInFlight(Slot& slot, unsigned lane);
    void await(CUevent event);
    void askWatcher() const;
    void launchWith(unsigned lane, const Launch& launch, void* arguments);

    std::array<Lane, kLanes> lanes;
    Ring uploads, downloads;
    CopyTeam team;
    RunContext run;
    double progress = 0;
};

} // namespace pyre::cuda
