#include "backends/cuda/engine.h"

#include "backends/cuda/limits.h"

#include <chrono>
#include <thread>
#include <utility>

namespace pyre::cuda {
namespace {

// A short wait spins, since a sleep overshoots by about 50 microseconds. A long one leaves the core to the
// CPU's share of the call.
constexpr std::chrono::microseconds kSpin{500};
constexpr std::chrono::microseconds kSleep{50};

} // namespace

Engine::Engine(const Card& card) : card(card), context(card.handle) {
    const Context::Current current(context);
    limits = limitsFor(freeBytes());
    const auto makeEvent = [&] {
        return PYRE_CUDA_MAKE(context, cuEventCreate, cuEventDestroy, CU_EVENT_DISABLE_TIMING);
    };
    // Non-blocking, so that a lane never waits for what the program itself puts on the default stream.
    for (Lane& lane : lanes)
        lane = {PYRE_CUDA_MAKE(context, cuStreamCreate, cuStreamDestroy, CU_STREAM_NON_BLOCKING),
                makeEvent()};
    const uint64_t pinnedBytes = limits.transferBytes * 2 * gpu::kSlots;
    auto* memory =
        static_cast<std::byte*>(PYRE_CUDA_MAKE(context, cuMemHostAlloc, cuMemFreeHost, pinnedBytes, 0));
    for (auto* slots : {&uploads, &downloads}) {
        for (Slot& slot : *slots)
            slot = {std::exchange(memory, memory + limits.transferBytes), makeEvent()};
    }
    loadKernels();
}

bool Engine::abandon() noexcept {
    bool idle = true;
    for (const Lane& lane : lanes)
        idle &= driver().cuStreamSynchronize(lane.stream) == CUDA_SUCCESS;
    return idle;
}

gpu::BufferId Engine::allocate(gpu::Use, uint64_t bytes) {
    return PYRE_CUDA_MAKE(context, cuMemAlloc, cuMemFree, bytes);
}

uint64_t Engine::freeBytes() const {
    size_t available = 0;
    size_t total = 0;
    PYRE_CUDA_CALL(cuMemGetInfo, &available, &total);
    return available;
}

void Engine::upload(const gpu::Copy& copy, const std::function<void(std::byte*)>& fill) {
    const Slot& slot = uploads[copy.slot];
    CUstream stream = lanes[copy.lane].stream;
    fill(await(slot));
    PYRE_CUDA_CALL(cuMemcpyHtoDAsync, copy.buffer + copy.offset, slot.memory, copy.bytes, stream);
    PYRE_CUDA_CALL(cuEventRecord, slot.copied, stream);
}

void Engine::startDownload(const gpu::Copy& copy) {
    const Slot& slot = downloads[copy.slot];
    CUstream stream = lanes[copy.lane].stream;
    PYRE_CUDA_CALL(cuMemcpyDtoHAsync, slot.memory, copy.buffer + copy.offset, copy.bytes, stream);
    PYRE_CUDA_CALL(cuEventRecord, slot.copied, stream);
}

// A wait refers to the event's latest record at the time of the call, so the event can be used again at once.
void Engine::waitForLane(unsigned lane, unsigned other) {
    PYRE_CUDA_CALL(cuEventRecord, lanes[other].reached, lanes[other].stream);
    PYRE_CUDA_CALL(cuStreamWaitEvent, lanes[lane].stream, lanes[other].reached, CU_EVENT_WAIT_DEFAULT);
}

// Polls, where cuEventSynchronize would block, so that the watcher is heard meanwhile. An event that was
// never recorded counts as reached.
std::byte* Engine::await(const Slot& slot) const {
    const auto spinUntil = std::chrono::steady_clock::now() + kSpin;
    for (;;) {
        const CUresult state = driver().cuEventQuery(slot.copied);
        if (state != CUDA_ERROR_NOT_READY) {
            check(state, "cuEventQuery");
            return slot.memory;
        }
        progress.report();
        if (std::chrono::steady_clock::now() < spinUntil)
            std::this_thread::yield();
        else
            std::this_thread::sleep_for(kSleep);
    }
}

} // namespace pyre::cuda
