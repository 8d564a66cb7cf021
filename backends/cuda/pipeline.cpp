#include "backends/cuda/pipeline.h"

#include <chrono>
#include <utility>

namespace pyre::cuda {
namespace {

// A short wait spins, since a sleep overshoots by about 50 microseconds. A long one leaves the core to the
// CPU's share of the call.
constexpr std::chrono::microseconds kSpin{500};
constexpr std::chrono::microseconds kNap{50};

} // namespace

Pipeline::Pipeline(Context& context, uint64_t slotBytes) {
    for (Lane& lane : lanes)
        lane = {context.makeStream(), context.makeEvent()};
    std::byte* memory = context.allocatePinned(2 * kSlotsEachWay * slotBytes);
    for (Ring* ring : {&uploads, &downloads}) {
        for (Slot& slot : ring->slots) {
            slot.memory = std::exchange(memory, memory + slotBytes);
            slot.copied = context.makeEvent();
        }
    }
}

void Pipeline::begin(const RunContext& context) {
    run = context;
    progress = 0;
    // Small calls then use the same slots each time, which the caches still hold.
    uploads.oldest = 0;
    downloads.oldest = 0;
}

void Pipeline::finish() {
    for (unsigned slot = 0; slot < kSlotsEachWay; ++slot)
        takeOldest(downloads);
    // Every upload comes before some download in its lane.
    for (Slot& slot : uploads.slots)
        slot.inFlight = false;
}

bool Pipeline::abandon() noexcept {
    bool idle = true;
    for (const Lane& lane : lanes)
        idle &= driver().cuStreamSynchronize(lane.stream) == CUDA_SUCCESS;
    for (Ring* ring : {&uploads, &downloads}) {
        for (Slot& slot : ring->slots) {
            slot.inFlight = false;
            slot.drain = nullptr;
        }
    }
    return idle;
}

void Pipeline::upload(unsigned lane, CUdeviceptr to, uint64_t bytes, const Fill& fill) {
    askWatcher();
    Slot& slot = takeOldest(uploads);
    const Transfer transfer(run.watcher, Direction::In, bytes);
    fill(slot.memory);
    PYRE_CUDA_CALL(cuMemcpyHtoDAsync, to, slot.memory, bytes, lanes[lane].stream);
    markInFlight(slot, lane);
}

void Pipeline::download(unsigned lane, CUdeviceptr from, uint64_t bytes, Drain drain) {
    askWatcher();
    Slot& slot = takeOldest(downloads);
    PYRE_CUDA_CALL(cuMemcpyDtoHAsync, slot.memory, from, bytes, lanes[lane].stream);
    markInFlight(slot, lane);
    slot.drain = std::move(drain);
    slot.bytes = bytes;
}

void Pipeline::drainOldest() {
    for (unsigned turn = 0; turn < kSlotsEachWay; ++turn) {
        Slot& slot = downloads.slots[(downloads.oldest + turn) % kSlotsEachWay];
        if (slot.inFlight)
            return settle(slot);
    }
}

void Pipeline::copyWords(void* to, const void* from, uint64_t words) {
    share(words, sizeof(uint64_t), [&](uint64_t first, uint64_t part) {
        std::memcpy(static_cast<uint64_t*>(to) + first, static_cast<const uint64_t*>(from) + first,
                    part * sizeof(uint64_t));
    });
}

void Pipeline::zero(unsigned lane, CUdeviceptr address, uint64_t bytes) {
    PYRE_CUDA_CALL(cuMemsetD8Async, address, 0, bytes, lanes[lane].stream);
}

void Pipeline::launchWith(unsigned lane, const Launch& launch, void* arguments) {
    PYRE_CUDA_CALL(cuLaunchKernel, launch.kernel, static_cast<unsigned>(launch.blocksX),
                   static_cast<unsigned>(launch.blocksY), 1, launch.threads, 1, 1, launch.sharedBytes,
                   lanes[lane].stream, &arguments, nullptr);
}

// A wait refers to the event's latest record at the time of the call, so the marks can be used again at once.
void Pipeline::waitForOthers(unsigned lane) {
    for (const Lane& other : lanes) {
        if (&other == &lanes[lane])
            continue;
        PYRE_CUDA_CALL(cuEventRecord, other.mark, other.stream);
        PYRE_CUDA_CALL(cuStreamWaitEvent, lanes[lane].stream, other.mark, CU_EVENT_WAIT_DEFAULT);
    }
}

void Pipeline::makeOthersWait(unsigned lane) {
    PYRE_CUDA_CALL(cuEventRecord, lanes[lane].mark, lanes[lane].stream);
    for (const Lane& other : lanes) {
        if (&other != &lanes[lane])
            PYRE_CUDA_CALL(cuStreamWaitEvent, other.stream, lanes[lane].mark, CU_EVENT_WAIT_DEFAULT);
    }
}

Pipeline::Slot& Pipeline::takeOldest(Ring& ring) {
    Slot& slot = ring.slots[ring.oldest];
    ring.oldest = (ring.oldest + 1) % kSlotsEachWay;
    if (slot.inFlight)
        settle(slot);
    return slot;
}

void Pipeline::settle(Slot& slot) {
    await(slot.copied);
    slot.inFlight = false;
    if (slot.drain) {
        const Transfer transfer(run.watcher, Direction::Out, slot.bytes);
        std::exchange(slot.drain, nullptr)(slot.memory);
    }
}

void Pipeline::markInFlight(Slot& slot, unsigned lane) {
    PYRE_CUDA_CALL(cuEventRecord, slot.copied, lanes[lane].stream);
    slot.inFlight = true;
}

// Polls, where cuEventSynchronize would block, so that the watcher is heard meanwhile.
void Pipeline::await(CUevent event) {
    const auto spinUntil = std::chrono::steady_clock::now() + kSpin;
    for (;;) {
        const CUresult state = driver().cuEventQuery(event);
        if (state != CUDA_ERROR_NOT_READY) {
            check(state, "cuEventQuery");
            return;
        }
        askWatcher();
        if (std::chrono::steady_clock::now() < spinUntil)
            std::this_thread::yield();
        else
            std::this_thread::sleep_for(kNap);
    }
}

void Pipeline::askWatcher() const {
    if (run.watcher && !run.watcher->keepGoing(std::min(progress, 1.0)))
        throw Cancellation{};
}

} // namespace pyre::cuda
