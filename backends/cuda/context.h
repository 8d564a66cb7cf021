// A card's context, and the owner of everything that is made in it.
#pragma once

#include "backends/cuda/driver.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace pyre::cuda {

// It is the primary context, so a program that uses CUDA itself shares it and pays for one only.
// Every member but the constructor and destructor needs the context to be current.
class Context {
public:
    explicit Context(CUdevice device);
    ~Context();
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    // A reset keeps the handle, and changes the id.
    struct Identity {
        CUdevice device = 0;
        CUcontext handle = nullptr;
        unsigned long long id = 0;

        bool wasReset() const;
    };

    // Whether the program has reset the card, as cudaDeviceReset does. Then all that was made here is gone,
    // the pinned memory too, and only the destructor may be called. It needs no current context.
    bool wasReset() const { return identity.wasReset(); }

    // Makes the context current on this thread, and gives the caller its own back afterwards.
    class Current {
    public:
        explicit Current(const Context& context) : Current(context.identity) {}
        explicit Current(const Identity& context);
        ~Current();
        Current(const Current&) = delete;
        Current& operator=(const Current&) = delete;

    private:
        CUstreamCaptureMode callersMode = CU_STREAM_CAPTURE_MODE_RELAXED;
    };

    struct Unload {
        Identity context;
        void operator()(CUmodule module) const;
    };
    // It must end before the context.
    using Module = std::unique_ptr<CUmod_st, Unload>;

    // Unlike the other members, safe from any thread.
    Module loadApart(const void* image) const;

    CUstream makeStream();
    CUevent makeEvent();
    CUmodule load(const void* image);
    std::byte* allocatePinned(uint64_t bytes);
    CUdeviceptr allocate(uint64_t bytes);
    // No queued work may still use it.
    void free(CUdeviceptr address);

private:
    Identity identity;
    std::vector<CUstream> streams;
    std::vector<CUevent> events;
    std::vector<CUmodule> modules;
    std::vector<void*> pinned;
    std::vector<CUdeviceptr> allocations;
};

CUfunction kernelOf(CUmodule module, const char* name);

} // namespace pyre::cuda
