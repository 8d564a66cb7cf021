// The state behind the driver API, and the checks that every call goes through.
#pragma once

#include "tests/simulated_cuda/control.h"
#include "tests/simulated_cuda/fault.h"
#include "tests/simulated_cuda/memory.h"
#include "tests/simulated_cuda/ptx/program.h"
#include "tests/simulated_cuda/settings.h"
#include "tests/simulated_cuda/streams.h"
#include "tests/simulated_cuda/timeline.h"

#include <sys/types.h>
#include <vector>

namespace sim {

struct Function {
    uint64_t module = 0;
    const ptx::Kernel* kernel = nullptr;
    uint64_t dynamicSharedLimit = 0;
};

// A card and its primary context.
struct Card {
    Card(const Settings& settings, uint64_t number);

    uint64_t objects() const;
    void destroyContext();

    const uint64_t number; // in the machine, whatever is hidden
    uint64_t retains = 0;
    uint64_t contextId = 0; // 0 while it is not active, as after a reset
    CUresult stuck =
        CUDA_SUCCESS; // after a fault in queued work, every call gives this until the process ends
    DeviceMemory memory;
    Streams streams;
    Timeline timeline;
    std::map<uint64_t, std::shared_ptr<Mark>> events;
    std::map<uint64_t, ptx::Module> modules;
    std::map<uint64_t, Function> functions;
    std::map<const std::byte*, std::vector<std::byte>> pinned;
};

struct Machine {
    explicit Machine(Settings settings);

    Card& card(CUdevice ordinal);
    Card& current();
    uint64_t newHandle() { return ++handles; }
    uint64_t sharedBytesLimit() const;
    int driverVersion() const { return settings.driver ? static_cast<int>(settings.driver) : CUDA_VERSION; }

    // Queues work that may fault, which then leaves the context stuck.
    void enqueue(CUstream stream, std::function<void(Card&)> work);
    void recordViolation(const std::string& message);

    const Settings settings;
    Report report;
    bool initialised = false;
    bool lost = false; // a lasting failure has begun
    uint64_t countedCalls = 0, handles = 0;
    std::vector<std::unique_ptr<Card>> cards;
    std::map<pid_t, CUstreamCaptureMode> captureModes; // by thread
};

// This thread's stack of current contexts.
std::vector<CUdevice>& contextStack();

// A call that is made to fail does nothing, except that one which gives something up still does so: a
// program cannot be blamed for a leak that it tried to prevent.
enum class Call { Anytime, Query, Allocate, Use, Release };

// Runs `body` as the driver function `name`: one call at a time, counted, failed if it is the chosen one.
CUresult serve(const char* name, Call kind, const std::function<CUresult(Machine&)>& body);

template <typename Handle>
uint64_t idOf(Handle handle) {
    return reinterpret_cast<uintptr_t>(handle);
}

template <typename Map, typename Handle>
auto& lookUp(Map& objects, Handle handle) {
    const auto found = objects.find(idOf(handle));
    require(found != objects.end(), CUDA_ERROR_INVALID_HANDLE, "the current context has no such handle");
    return found->second;
}

} // namespace sim

// cuda.h gives each function its versioned name.
#define SIMULATED [[gnu::visibility("default")]] CUresult CUDAAPI
