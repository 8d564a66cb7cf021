// The driver API: memory, copies, streams and events.
#include "tests/simulated_cuda/machine.h"

#include <algorithm>
#include <cstring>

using namespace sim;

namespace {

constexpr double kBusBytesPerSecond = 25e9;

// The real driver takes pageable memory too, but then copies synchronously, which is never what we mean.
void requirePinned(const Card& card, const void* host, size_t bytes) {
    bool inside = false;
    for (const auto& [start, block] : card.pinned)
        inside |= idOf(host) >= idOf(start) && idOf(host) + bytes <= idOf(start) + block.size();
    require(inside, CUDA_ERROR_INVALID_VALUE, "the host range of an asynchronous copy is not pinned memory");
}

} // namespace

SIMULATED cuMemGetInfo(size_t* free, size_t* total) {
    return serve(__func__, Call::Use, [&](Machine& machine) {
        *total = machine.settings.memory;
        *free = *total - machine.current().memory.used();
        return CUDA_SUCCESS;
    });
}

SIMULATED cuMemAlloc(CUdeviceptr* address, size_t bytes) {
    return serve(__func__, Call::Allocate, [&](Machine& machine) {
        require(bytes > 0, CUDA_ERROR_INVALID_VALUE, "an allocation of no bytes");
        DeviceMemory& memory = machine.current().memory;
        *address = memory.allocate(bytes);
        machine.report.peakBytes = std::max(machine.report.peakBytes, memory.used());
        return *address ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
    });
}

SIMULATED cuMemFree(CUdeviceptr address) {
    return serve(__func__, Call::Release, [&](Machine& machine) {
        machine.current().memory.free(address);
        return CUDA_SUCCESS;
    });
}

SIMULATED cuMemHostAlloc(void** host, size_t bytes, unsigned flags) {
    return serve(__func__, Call::Allocate, [&](Machine& machine) {
        require(bytes > 0 && flags == 0, CUDA_ERROR_INVALID_VALUE,
                "no bytes, or flags that are not simulated");
        std::vector<std::byte> block(bytes, kPoison);
        std::byte* start = block.data();
        machine.current().pinned[start] = std::move(block);
        *host = start;
        return CUDA_SUCCESS;
    });
}

SIMULATED cuMemFreeHost(void* host) {
    return serve(__func__, Call::Release, [&](Machine& machine) {
        require(machine.current().pinned.erase(static_cast<std::byte*>(host)) == 1, CUDA_ERROR_INVALID_VALUE,
                "the address is not that of pinned memory");
        return CUDA_SUCCESS;
    });
}

// Both ends of a copy are checked when it is queued, and again when it runs, since either may be freed
// between.

SIMULATED cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
    return serve(__func__, Call::Use, [&](Machine& machine) {
        requirePinned(machine.current(), from, bytes);
        machine.current().memory.at(to, bytes);
        machine.report.bytesUploaded += bytes;
        machine.current().timeline.add(idOf(stream), Timeline::Unit::Upload, bytes / kBusBytesPerSecond);
        machine.enqueue(stream, [=](Card& card) {
            requirePinned(card, from, bytes);
            std::memcpy(card.memory.at(to, bytes), from, bytes);
        });
        return CUDA_SUCCESS;
    });
}

SIMULATED cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return serve(__func__, Call::Use, [&](Machine& machine) {
        requirePinned(machine.current(), to, bytes);
        machine.current().memory.at(from, bytes);
        machine.current().timeline.add(idOf(stream), Timeline::Unit::Download, bytes / kBusBytesPerSecond);
        machine.enqueue(stream, [=](Card& card) {
            requirePinned(card, to, bytes);
            std::memcpy(to, card.memory.at(from, bytes), bytes);
        });
        return CUDA_SUCCESS;
    });
}

SIMULATED cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
    return serve(__func__, Call::Use, [&](Machine& machine) {
        machine.current().memory.at(to, bytes);
        machine.enqueue(stream, [=](Card& card) { std::memset(card.memory.at(to, bytes), value, bytes); });
        return CUDA_SUCCESS;
    });
}

SIMULATED cuStreamCreate(CUstream* stream, unsigned flags) {
    return serve(__func__, Call::Allocate, [&](Machine& machine) {
        require(flags <= CU_STREAM_NON_BLOCKING, CUDA_ERROR_INVALID_VALUE, "unknown flags");
        *stream = reinterpret_cast<CUstream>(machine.newHandle());
        machine.current().streams.create(idOf(*stream));
        return CUDA_SUCCESS;
    });
}

SIMULATED cuStreamDestroy(CUstream stream) {
    return serve(__func__, Call::Release, [&](Machine& machine) {
        machine.current().streams.destroy(idOf(stream));
        return CUDA_SUCCESS;
    });
}

SIMULATED cuStreamSynchronize(CUstream stream) {
    return serve(__func__, Call::Use, [&](Machine& machine) {
        Streams& streams = machine.current().streams;
        streams.reach(*streams.mark(idOf(stream)));
        Timeline& timeline = machine.current().timeline;
        timeline.add(0, Timeline::Unit::Host, 0, timeline.latestIn(idOf(stream)));
        return CUDA_SUCCESS;
    });
}

SIMULATED cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    return serve(__func__, Call::Use, [&](Machine& machine) {
        require(flags == CU_EVENT_WAIT_DEFAULT, CUDA_ERROR_INVALID_VALUE, "flags for stream capture");
        Card& card = machine.current();
        card.timeline.add(idOf(stream), Timeline::Unit::None, 0, lookUp(card.events, event)->step);
        card.streams.waitFor(idOf(stream), lookUp(card.events, event));
        return CUDA_SUCCESS;
    });
}

SIMULATED cuEventCreate(CUevent* event, unsigned flags) {
    return serve(__func__, Call::Allocate, [&](Machine& machine) {
        require(flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING), CUDA_ERROR_INVALID_VALUE,
                "flags that are not simulated");
        *event = reinterpret_cast<CUevent>(machine.newHandle());
        machine.current().events[idOf(*event)] = std::make_shared<Mark>(Mark{.reached = true});
        return CUDA_SUCCESS;
    });
}

SIMULATED cuEventDestroy(CUevent event) {
    return serve(__func__, Call::Release, [&](Machine& machine) {
        require(machine.current().events.erase(idOf(event)) == 1, CUDA_ERROR_INVALID_HANDLE, "no such event");
        return CUDA_SUCCESS;
    });
}

SIMULATED cuEventRecord(CUevent event, CUstream stream) {
    return serve(__func__, Call::Use, [&](Machine& machine) {
        Card& card = machine.current();
        std::shared_ptr<Mark>& recorded = lookUp(card.events, event);
        recorded = card.streams.mark(idOf(stream));
        recorded->step = card.timeline.latestIn(idOf(stream));
        return CUDA_SUCCESS;
    });
}

// The first question is answered with "not yet", and the second synchronises.
SIMULATED cuEventQuery(CUevent event) {
    return serve(__func__, Call::Use, [&](Machine& machine) {
        Card& card = machine.current();
        Mark& mark = *lookUp(card.events, event);
        if (mark.queried)
            card.streams.reach(mark);
        mark.queried = true;
        if (mark.reached)
            card.timeline.add(0, Timeline::Unit::Host, 0, mark.step);
        return mark.reached ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
    });
}
