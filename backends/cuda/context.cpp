#include "backends/cuda/context.h"

namespace pyre::cuda {
namespace {

// The list has room before the driver is asked, so that nothing can be made and then lost.
template <typename Handle, typename Make>
Handle track(std::vector<Handle>& owned, Make make) {
    owned.reserve(owned.size() + 1);
    Handle made{};
    make(&made);
    owned.push_back(made);
    return made;
}

template <typename Handle>
void releaseEach(const std::vector<Handle>& owned, CUresult (*release)(Handle)) {
    for (Handle each : owned)
        release(each);
}

// Errors are ignored: a lost card refuses every call, and so does a driver that exit() has shut down.
// Whatever is left goes with the context's last release.
template <typename Release>
void releaseIn(const Context::Identity& context, const Release& release) noexcept try {
    if (context.wasReset())
        return;
    const Context::Current current(context);
    release(driver());
} catch (const std::exception&) {
    return;
}

} // namespace

// The handle of a context that is not active may not be used, even to ask.
bool Context::Identity::wasReset() const {
    unsigned flags = 0;
    int active = 0;
    PYRE_CUDA_CALL(cuDevicePrimaryCtxGetState, device, &flags, &active);
    if (!active)
        return true;
    unsigned long long present = 0;
    PYRE_CUDA_CALL(cuCtxGetId, handle, &present);
    return present != id;
}

Context::Context(CUdevice device) : identity{device} {
    PYRE_CUDA_CALL(cuDevicePrimaryCtxRetain, &identity.handle, device);
    const CUresult identified = driver().cuCtxGetId(identity.handle, &identity.id);
    if (identified != CUDA_SUCCESS)
        driver().cuDevicePrimaryCtxRelease(device);
    check(identified, "cuCtxGetId");
}

Context::~Context() {
    releaseIn(identity, [&](const Driver& cuda) {
        releaseEach(streams, cuda.cuStreamDestroy);
        releaseEach(events, cuda.cuEventDestroy);
        releaseEach(allocations, cuda.cuMemFree);
        releaseEach(pinned, cuda.cuMemFreeHost);
        releaseEach(modules, cuda.cuModuleUnload);
    });
    driver().cuDevicePrimaryCtxRelease(identity.device);
}

// While the program captures a graph, allocating or waiting on any thread would fail and spoil that graph,
// unless the thread's mode is relaxed.
Context::Current::Current(const Identity& context) {
    PYRE_CUDA_CALL(cuCtxPushCurrent, context.handle);
    driver().cuThreadExchangeStreamCaptureMode(&callersMode);
}

Context::Current::~Current() {
    if (callersMode != CU_STREAM_CAPTURE_MODE_RELAXED)
        driver().cuThreadExchangeStreamCaptureMode(&callersMode);
    CUcontext popped = nullptr;
    driver().cuCtxPopCurrent(&popped);
}

void Context::Unload::operator()(CUmodule module) const {
    releaseIn(context, [&](const Driver& cuda) { cuda.cuModuleUnload(module); });
}

Context::Module Context::loadApart(const void* image) const {
    CUmodule module = nullptr;
    PYRE_CUDA_CALL(cuModuleLoadData, &module, image);
    return {module, Unload{identity}};
}

CUstream Context::makeStream() {
    // Non-blocking, so that it never waits for what the program itself puts on the default stream.
    return track(streams,
                 [](CUstream* made) { PYRE_CUDA_CALL(cuStreamCreate, made, CU_STREAM_NON_BLOCKING); });
}

CUevent Context::makeEvent() {
    return track(events, [](CUevent* made) { PYRE_CUDA_CALL(cuEventCreate, made, CU_EVENT_DISABLE_TIMING); });
}

CUmodule Context::load(const void* image) {
    return track(modules, [&](CUmodule* made) { PYRE_CUDA_CALL(cuModuleLoadData, made, image); });
}

std::byte* Context::allocatePinned(uint64_t bytes) {
    return static_cast<std::byte*>(
        track(pinned, [&](void** made) { PYRE_CUDA_CALL(cuMemHostAlloc, made, bytes, 0); }));
}

CUdeviceptr Context::allocate(uint64_t bytes) {
    return track(allocations, [&](CUdeviceptr* made) { PYRE_CUDA_CALL(cuMemAlloc, made, bytes); });
}

void Context::free(CUdeviceptr address) {
    std::erase(allocations, address);
    PYRE_CUDA_CALL(cuMemFree, address);
}

CUfunction kernelOf(CUmodule module, const char* name) {
    CUfunction kernel = nullptr;
    PYRE_CUDA_CALL(cuModuleGetFunction, &kernel, module, name);
    return kernel;
}

} // namespace pyre::cuda
