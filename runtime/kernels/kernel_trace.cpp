#include "runtime/kernels/kernel_trace.h"

#include "runtime/devices/failure.h"
#include "runtime/devices/host.h"
#include "runtime/ir/lower.h"

#include <set>
#include <thread>
#include <utility>

namespace pyre {

namespace {

// Further kernels are timed and named, but not listed.
constexpr size_t kMostKernelsListed = 256;
constexpr double kMostListingSeconds = 5;

TraceLine codeLine(uint64_t hash, const std::string& stage, const ir::Listing& listing,
                   const std::vector<std::optional<uint32_t>>& files) {
    CodeListing code(stage);
    for (const auto& [text, place] : listing) {
        const std::optional<uint32_t> file = place.file < files.size() ? files[place.file] : std::nullopt;
        code.add(text, file ? SourcePlace{*file, place.line} : SourcePlace());
    }
    return code.event(kernelName(hash));
}

TraceLine compileLine(const Trace& trace, double began, std::string_view compiler, std::string_view unit) {
    return std::move(spanSince(trace, "compile", began).string("compiler", compiler).string("unit", unit));
}

} // namespace

void KernelTrace::meet(Trace& trace, const CachedKernel& kernel) {
    if (known.contains(kernel.hash()) || known.size() == kMostKernelsListed)
        return;
    Known met{kernel.kernel, {}};
    for (const std::string& name : kernel.kernel.files)
        met.files.push_back(trace.script() ? trace.script()->fileNamed(name) : std::nullopt);
    trace.write(codeLine(kernel.hash(), "kernel-ir", ir::listingOf(kernel.kernel), met.files));
    known.emplace(kernel.hash(), std::move(met));
}

void KernelTrace::noteBuild(const CachedKernel& kernel, std::string_view id, const CodeTarget& target,
                            CodeGenerator* generator, double began, const CachedKernel::Code& code) {
    Trace* trace = activeTrace;
    if (!trace)
        return;
    const std::string compiler = "kernel for " + std::string(id);
    trace->write(compileLine(*trace, began, compiler, kernelName(kernel.hash()))
                     .remark("cache", !code.loaded     ? ""
                                      : code.fromCache ? "hit"
                                                       : "miss")
                     .remark("failure", code.failure));
    if (!code.loaded)
        traceDeviceFailure(id, "has no code for a kernel: " + code.failure);
    else if (const auto met = known.find(kernel.hash()); generator && met != known.end())
        met->second.targets.emplace(target.name, generator);
}

void KernelTrace::writeStages(Lock& lock) {
    Trace* trace = activeTrace;
    std::map<uint64_t, Known> kernels = std::exchange(known, {});
    std::erase_if(kernels, [](const auto& entry) { return entry.second.targets.empty(); });
    if (!trace || kernels.empty())
        return;
    const double began = clockSeconds();
    const auto list = [&]() -> std::string {
        for (const auto& [hash, met] : kernels) {
            // The CPU's target sorts first, and its LLVM IR then stands for the others'.
            std::set<std::string> written;
            for (const auto& [target, generator] : met.targets) {
                if (clockSeconds() - began > kMostListingSeconds)
                    return "it took too long, so some kernels have none";
                for (const Stage& stage : generator->generate(ir::lower(met.kernel), target, true).stages) {
                    if (written.insert(stage.name).second)
                        trace->write(codeLine(hash, stage.name, stage.listing, met.files));
                }
            }
        }
        return {};
    };
    lock.unlock();
    // The exiting thread has lost its thread-local objects, which the compilers use.
    std::string failure;
    failureOf([&] {
        std::thread([&] { failure = failureOf(list); }).join();
        trace->write(compileLine(*trace, began, "kernels", "listings")
                         .string("name", "the listings for this trace")
                         .remark("failure", failure));
        return std::string();
    });
    lock.lock();
}

} // namespace pyre
