// A call of a user's function: as ordinary calls on the host, and as a kernel once it has been translated and
// compiled.
#pragma once

#include "runtime/backend/result_builder.h"
#include "runtime/execution/call.h"
#include "runtime/execution/left_samples.h"
#include "runtime/execution/stages.h"
#include "runtime/kernels/kernel_compiler.h"

namespace pyre {

class FunctionCall final : public Call {
public:
    // `history` is null unless the schedule decides when to translate. A request without run_on_host passes
    // on the samples that are handed over, and ends at the first that fails.
    FunctionCall(Fleet& fleet, KernelCache& kernels, KernelCompiler& compiler, const KernelRequest& whole,
                 const pyre_options* options, const Settings& settings, FunctionHistory* history);

    CallRecord execute(Lock& lock);

    Tally tally() { return tree.total().tallies[0]; }

    // In place of the tally, without run_on_host.
    KernelResult part();

    // Why it ran as compiled code, or did not.
    std::string kernelReason() const;

    // For PYRE_TRACE=1.
    std::string predictions = "nothing";

private:
    bool begin(Run& run) override;
    void compute(Run& run) override;
    void accept(Run& run) override;
    void updateTargets() override;
    void startRequestedCode() override;
    bool makeWay(Lock& lock) override;

    void translate(Lock& lock, double budget);
    void useKernel(Lock& lock);
    void openWindow(Lock& lock);
    bool finishStage(Lock& lock);
    bool passOn(const Region& samples);
    void runOnHost(uint64_t first, uint64_t count, ResultBuilder& builder);
    void runInOrder(Run& run);
    void runHandedOver(Run& run);
    void runOnDevice(Run& run);
    std::string codeReason() const;

    KernelCache& kernels;
    KernelCompiler& compiler;
    const Settings& settings;
    pyre_kernel_call request;
    const bool needsCode;
    const bool isRisk;
    std::unique_ptr<Stages> stages; // until the last has finished

    std::shared_ptr<CachedKernel> kernel;
    const char* noKernel = nullptr; // why there is none, unless the request says
    ir::Arguments arguments;
    uint64_t windowEnd;
    std::vector<double> outcomes; // of a risk model's latest ordinary calls
    OutcomeTree tree;
    LeftSamples left;
    std::vector<Leftover> due;        // handed over, and in the host's piece; without a host, all so far
    std::optional<Region> handedBack; // for want of a host
};

} // namespace pyre
