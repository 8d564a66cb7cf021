// Gets the code that schedules wish for, on threads of its own: from the cache, or else from a generator.
#pragma once

#include "runtime/core/kernel_trace.h"
#include "runtime/core/plugin.h"

namespace pyre {

class KernelCompiler {
public:
    KernelCompiler(Fleet& fleet, KernelShelf& shelf, const ProfileStore& profile)
        : fleet(fleet), shelf(shelf), profile(profile) {}

    // Needs the fleet's lock.
    void grantWishes(const std::shared_ptr<ShelvedKernel>& kernel);

    KernelTrace trace;

private:
    // Whether a GPU may run kernels.
    struct Trust {
        enum class State { Unchecked, Checking, Checked } state = State::Unchecked;
        std::string failure;
    };

    void build(Lock& lock, ShelvedKernel& kernel, size_t target);
    ShelvedKernel::Code fetch(const ir::Kernel& kernel, Device& device, const Generator& generator) const;
    std::string earnTrust(Lock& lock, size_t target, const Generator& generator);
    std::string selfCheck(Lock& lock, size_t target, const Generator& generator);

    Fleet& fleet;
    KernelShelf& shelf;
    const ProfileStore& profile;
    std::array<Trust, kMostTargets> trust;
};

// Of a device that has started.
Generator generatorFor(const Device& device);

} // namespace pyre
