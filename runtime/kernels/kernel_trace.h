// The code of users' kernels, for a trace. The generators' stages are made as the process ends, by compiling
// once more, so that they take no time from the run that is being explained. All of it is under the fleet's
// lock.
#pragma once

#include "runtime/devices/device_trace.h"
#include "runtime/kernels/kernel_cache.h"

namespace pyre {

class KernelTrace {
public:
    // On the thread that calls the kernel, before the call. Writes its IR the first time.
    void meet(Trace& trace, const CachedKernel& kernel);

    // Getting its code for the target has just ended.
    void noteBuild(const CachedKernel& kernel, std::string_view id, const CodeTarget& target,
                   CodeGenerator* generator, double began, const CachedKernel::Code& code);

    void writeStages(Lock& lock);

private:
    struct Known {
        ir::Kernel kernel;
        std::vector<std::optional<uint32_t>> files; // the trace's number for each of the kernel's
        std::map<std::string, CodeGenerator*> targets{};
    };

    std::map<uint64_t, Known> known; // by hash
};

} // namespace pyre
