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

} // namespace

Context::Context(CUdevice device) : device(device) {
    PYRE_CUDA_CALL(cuDevicePrimaryCtxRetain, &handle, device);
}

// Errors are ignored: a lost card refuses every call, and so does a driver that exit() has shut down.
// Whatever is left goes with the context's last release.
Context::~Context() {
    const Driver& cuda = driver();
    if (cuda.cuCtxPushCurrent(handle) == CUDA_SUCCESS) {
        releaseEach(streams, cuda.cuStreamDestroy);
        releaseEach(events, cuda.cuEventDestroy);
        releaseEach(allocations, cuda.cuMemFree);
        releaseEach(pinned, cuda.cuMemFreeHost);
        releaseEach(modules, cuda.cuModuleUnload);
        CUcontext popped = nullptr;
        cuda.cuCtxPopCurrent(&popped);
    }
    cuda.cuDevicePrimaryCtxRelease(device);
}

Context::Current::Current(const Context& context) {
    PYRE_CUDA_CALL(cuCtxPushCurrent, context.handle);
}

Context::Current::~Current() {
    CUcontext popped = nullptr;
    driver().cuCtxPopCurrent(&popped);
}

void Context::Unload::operator()(CUmodule module) const {
    const Driver& cuda = driver();
    if (cuda.cuCtxPushCurrent(context) != CUDA_SUCCESS)
        return;
    cuda.cuModuleUnload(module);
    CUcontext popped = nullptr;
    cuda.cuCtxPopCurrent(&popped);
}

Context::Module Context::loadApart(const void* image) const {
    CUmodule module = nullptr;
    PYRE_CUDA_CALL(cuModuleLoadData, &module, image);
    return {module, Unload{handle}};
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
