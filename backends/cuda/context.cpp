#include "backends/cuda/context.h"

#include <algorithm>

namespace pyre::cuda {

Context::Context(CUdevice device) : device(device) {
    PYRE_CUDA_CALL(cuDevicePrimaryCtxRetain, &handle, device);
    const CUresult identified = driver().cuCtxGetId(handle, &id);
    if (identified != CUDA_SUCCESS)
        driver().cuDevicePrimaryCtxRelease(device);
    check(identified, "cuCtxGetId");
}

// Errors are ignored: a lost card refuses every call, and so does a driver that exit() has shut down.
// Whatever is left goes with the context's last release.
Context::~Context() {
    try {
        if (!wasReset()) {
            const Current current(*this);
            for (const Owned& each : owned)
                each.destroy(each.handle);
        }
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): see above
    }
    driver().cuDevicePrimaryCtxRelease(device);
}

// The handle of a context that is not active may not be used, even to ask.
bool Context::wasReset() const {
    unsigned flags = 0;
    int active = 0;
    PYRE_CUDA_CALL(cuDevicePrimaryCtxGetState, device, &flags, &active);
    if (!active)
        return true;
    unsigned long long present = 0;
    PYRE_CUDA_CALL(cuCtxGetId, handle, &present);
    return present != id;
}

// While the program captures a graph, allocating or waiting on any thread would fail and spoil that graph,
// unless the thread's mode is relaxed.
Context::Current::Current(const Context& context) {
    PYRE_CUDA_CALL(cuCtxPushCurrent, context.handle);
    driver().cuThreadExchangeStreamCaptureMode(&callersMode);
}

Context::Current::~Current() {
    if (callersMode != CU_STREAM_CAPTURE_MODE_RELAXED)
        driver().cuThreadExchangeStreamCaptureMode(&callersMode);
    CUcontext popped = nullptr;
    driver().cuCtxPopCurrent(&popped);
}

void Context::release(uint64_t made) {
    const std::lock_guard lock(mutex);
    const auto found = std::ranges::find(owned, made, &Owned::handle);
    const CUresult result = found->destroy(made);
    owned.erase(found);
    check(result, "freeing a buffer or a module");
}

} // namespace pyre::cuda
