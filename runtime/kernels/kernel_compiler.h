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

    using Loader = std::function<KernelLoad(const ir::Kernel& lowered, std::string_view bytes)>;

    void build(Lock& lock, const std::shared_ptr<CachedKernel>& shared, size_t target);
    bool startOtherForm(const std::shared_ptr<CachedKernel>& kernel, size_t target, const CodeTarget& form,
                        const Generator& generator);
    CachedKernel::Code fetch(const ir::Kernel& kernel, const CodeTarget& target, const Generator& generator,
                             bool holdsUpExit, const Loader& loader) const;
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
