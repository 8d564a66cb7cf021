// Carries out the schedule of one call of a user's kernel. The calling thread makes the ordinary calls, and
// runs the CPU's pieces and any piece that is all that is left; each GPU's own thread runs the others.
#pragma once

#include "runtime/core/call.h"
#include "runtime/core/kernel_compiler.h"
#include "runtime/core/ordinary_calls.h"

#include <exception>
#include <sys/types.h>

namespace pyre {

class KernelCall final : Client {
public:
    // Both need the fleet's lock.
    KernelCall(Fleet& fleet, KernelShelf& shelf, KernelCompiler& compiler,
               std::shared_ptr<ShelvedKernel> kernel, const pyre_kernel_call& call,
               const pyre_options* options, bool insists);
    ~KernelCall();
    KernelCall(const KernelCall&) = delete;
    KernelCall& operator=(const KernelCall&) = delete;

    // Throws a Failure if the call cannot be finished.
    CallRecord run(Lock& lock);

    Tally tally() const { return tree.total(); }

    // In place of the tally, for a call without run_on_host. That ends at the first sample that needs the
    // host.
    KernelResult part() const;

    TargetSet used() const { return schedule.used(); }

    // What failed on the way, or empty.
    const std::string& mishaps() const { return failures; }

    // Why it ran as compiled code, or did not.
    std::string kernelReason() const;

private:
    class PieceWatcher;

    void advance() noexcept override;
    void serve(Lock& lock, size_t target) noexcept override {
        runPiece(lock, target, false);
        posted.reset(target);
    }
    void openWindow(Lock& lock) noexcept;
    void reclaimAfterFork() noexcept;
    void runOnHost(Lock& lock, const SampleRange& samples) noexcept;
    void runPiece(Lock& lock, size_t target, bool onCaller) noexcept;
    void notePiece(size_t target, const KernelResult& result, double seconds,
                   const std::string& failure) noexcept;
    void reportProgress() noexcept;
    void stopFor(std::exception_ptr cause) noexcept;

    Fleet& fleet;
    KernelShelf& shelf;
    KernelCompiler& compiler;
    const std::shared_ptr<ShelvedKernel> kernel;
    ir::Arguments arguments;
    const pyre_kernel_call& request;
    const Work work;
    const bool insists;
    const bool hasHost;
    const uint64_t end;
    uint64_t id; // another for each window, whose data may differ
    uint64_t windowEnd;
    const double began;
    ProgressReporter progress;
    KernelSchedule schedule;
    OrdinaryCalls host;
    OutcomeTree tree;
    const CallTrace* const trace = CallTrace::current();

    std::vector<KernelAssignment> assignments; // each target's latest
    std::optional<KernelAssignment> callers;   // waits for the calling thread
    std::optional<SampleRange> handedBack;     // for want of a host
    TargetSet posted;                          // whose own threads have a piece
    pid_t poster = 0;                          // the process of those threads
    std::string failures;
    std::exception_ptr error; // the first

    // Used without the lock.
    std::atomic<double> shareDone = 0;
    std::atomic<bool> heldUp = false;
    std::atomic<bool> stopping = false;
};

} // namespace pyre
