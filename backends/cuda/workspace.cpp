#include "backends/cuda/workspace.h"

#include <utility>

namespace pyre::cuda {

Workspace::Workspace(Context& context) : context(context) {
    full = {std::max(availableBytes() / 2, Budget::kSmallest)};
    allowed = full;
}

uint64_t Workspace::availableBytes() const {
    size_t free = 0;
    size_t total = 0;
    PYRE_CUDA_CALL(cuMemGetInfo, &free, &total);
    for (unsigned lane = 0; lane < kLanes; ++lane)
        free += inputs[lane].bytes + outputs[lane].bytes;
    return free + residentBuffer.bytes;
}

void Workspace::reviewBudget() {
    if (allowed.bytes < full.bytes)
        allowed = {std::clamp(availableBytes() / 2, allowed.bytes, full.bytes)};
}

uint64_t Workspace::claimResident(const void* operation) {
    if (std::exchange(residentOwner, operation) != operation)
        ++residentGeneration;
    return residentGeneration;
}

bool Workspace::tryToReserve(const Needs& needs) {
    try {
        grow(residentBuffer, needs.residentBytes);
        for (unsigned lane = 0; lane < needs.lanes; ++lane) {
            grow(inputs[lane], needs.inputBytes);
            grow(outputs[lane], needs.outputBytes);
        }
        return true;
    } catch (const DriverError& error) {
        if (error.code != CUDA_ERROR_OUT_OF_MEMORY)
            throw;
        release(residentBuffer);
        for (unsigned lane = 0; lane < kLanes; ++lane) {
            release(inputs[lane]);
            release(outputs[lane]);
        }
        if (allowed.bytes == Budget::kSmallest)
            throw;
        allowed = {std::max(allowed.bytes / 2, Budget::kSmallest)};
        return false;
    }
}

void Workspace::grow(Buffer& buffer, uint64_t bytes) {
    if (bytes <= buffer.bytes)
        return;
    release(buffer);
    buffer = {context.allocate(bytes), bytes};
}

void Workspace::release(Buffer& buffer) {
    if (buffer.bytes == 0)
        return;
    if (&buffer == &residentBuffer)
        ++residentGeneration;
    context.free(std::exchange(buffer, {}).address);
}

} // namespace pyre::cuda
