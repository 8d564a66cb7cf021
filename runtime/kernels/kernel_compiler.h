// Gets the code that schedules ask for, on threads of its own: from the cache, or else from a generator.
#pragma once

#include "runtime/devices/plugin.h"
#include "runtime/kernels/kernel_trace.h"

namespace pyre {

class KernelCompiler {
public:
    KernelCompiler(Fleet& fleet, KernelCache& kernels, const ProfileStore& profile)
        : fleet(fleet), kernels(kernels), profile(profile) {}

    // Needs the fleet's lock.
    void startRequested(const std::shared_ptr<CachedKernel>& kernel);

    KernelTrace trace;

private:
    // Whether a GPU may run kernels.
    struct Trust {
        enum class State { Unchecked, Checking, Checked } state = State::Unchecked;
        std::string failure;
    };

    void build(Lock& lock, CachedKernel& kernel, size_t target);
    CachedKernel::Code fetch(const ir::Kernel& kernel, Device& device, const Generator& generator,
                             bool holdsUpExit) const;
    std::string earnTrust(Lock& lock, size_t target, const Generator& generator);
    std::string selfCheck(Lock& lock, size_t target, const Generator& generator);

    Fleet& fleet;
    KernelCache& kernels;
    const ProfileStore& profile;
    std::array<Trust, kMostTargets> trust;
};

// Of a device that has started.
Generator generatorFor(const Device& device);

} // namespace pyre
