// A card's context, and the owner of everything that is made in it.
#pragma once

#include "backends/cuda/driver.h"

#include <bit>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>

namespace pyre::cuda {

// It is the primary context, so a program that uses CUDA itself shares it and pays for one only.
class Context {
public:
    explicit Context(CUdevice device);
    ~Context();

    // Whether the program has reset the card, as cudaDeviceReset does. Then all that was made here is gone,
    // the pinned memory too, and only the destructor may be called.
    bool wasReset() const;

    // Makes the context current on this thread, and gives the caller its own back afterwards.
    class Current {
    public:
        explicit Current(const Context& context);
        ~Current();
        Current(const Current&) = delete;
        Current& operator=(const Current&) = delete;

    private:
        CUstreamCaptureMode callersMode = CU_STREAM_CAPTURE_MODE_RELAXED;
    };

    // Makes an object that is destroyed with the context. This and release() are safe on any thread that has
    // the context current.
    template <typename Handle, typename Create, typename... Arguments>
    Handle make(const char* call, Create create, CUresult (*destroy)(Handle), Arguments... arguments) {
        // The entry exists before the driver is asked, so that nothing can be made and then lost.
        std::list<Owned> entry{
            {0, [destroy](uint64_t made) { return destroy(std::bit_cast<Handle>(made)); }}};
        Handle made{};
        check(create(&made, arguments...), call);
        entry.front().handle = std::bit_cast<uint64_t>(made);
        const std::lock_guard lock(mutex);
        owned.splice(owned.end(), entry);
        return made;
    }

    // Destroys an object early. No queued work may still use it.
    void release(uint64_t made);

private:
    struct Owned {
        uint64_t handle;
        std::function<CUresult(uint64_t)> destroy;
    };

    CUdevice device;
    CUcontext handle = nullptr;
    unsigned long long id = 0; // a reset keeps the handle, and changes this
    std::mutex mutex;
    std::list<Owned> owned;
};

#define PYRE_CUDA_MAKE(context, create, destroy, ...)                                                        \
    (context).make(#create, driver().create, driver().destroy, __VA_ARGS__)

} // namespace pyre::cuda
