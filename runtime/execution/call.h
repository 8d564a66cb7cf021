// Carries out one call's schedule. The calling thread runs the pieces of the host and the CPU, and any piece
// that is all that is left. Each remote target's own thread runs the others.
#pragma once

#include "runtime/devices/fleet.h"
#include "runtime/execution/call_trace.h"

#include "pyre.h"

#include <exception>
#include <sys/types.h>

namespace pyre {

// Whether this thread is inside a caller's progress function.
bool reportingProgress();

// All of it needs the fleet's lock, but where it says otherwise.
class Call : Client {
public:
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    const Schedule& outcome() const { return schedule; }

    // What failed on the way, or empty.
    const std::string& deviceFailures() const { return failures; }

    const KnownOrigin* origin = nullptr;

protected:
    // One piece, on its way through a target.
    struct Run {
        Assignment assignment;
        Device& device;
        RunContext context;
        LoadedKernel* code = nullptr;

        PieceResult result{};
        std::vector<Region> leftovers{}; // of a piece that is Done
        std::vector<Leftover> forHost{}; // the samples among those that only the host can finish
        uint64_t handedOver = 0;         // and how many of them did not fail
        std::vector<TreeNode> nodes{};
        double tellingShare = 1; // of its time
        std::string failure{};   // if the device does not know of it
    };

    Call(Fleet& fleet, const Work& work, const CallTerms& terms, const pyre_options* options);
    ~Call() = default;

    // Throws a Failure if the call cannot be finished.
    CallRecord run(Lock& lock, double now);

    // The three steps of a piece, of which the second runs without the lock and the third only if it is Done.
    // An exception ends the call, as does false from the first.
    virtual bool begin(Run&) { return true; }
    virtual void compute(Run& run) = 0;
    virtual void accept(Run& run) = 0;

    // Before the schedule is asked anything, since the targets may have changed; and after it has assigned.
    virtual void updateTargets() {}
    virtual void startRequestedCode() {}

    // On the calling thread, while no piece runs. True if it did something that may allow further pieces.
    virtual bool makeWay(Lock&) { return false; }

    // No target is left for the rest of the call.
    virtual void strand(Lock& lock);

    // Devices may keep a call's inputs, so it needs a new identity when those change.
    void renewId();

    Fleet& fleet;
    const Work work;
    const double began;
    Schedule schedule;
    CallTrace* const trace = CallTrace::current();
    uint64_t id = 0;
    std::string failures;
    bool deviceLost = false;

private:
    class PieceWatcher;

    void advance() noexcept override { advanceAt(clockSeconds()); }
    void advanceAt(double now) noexcept;
    void serve(Lock& lock, size_t target) noexcept override;
    void runPiece(Lock& lock, size_t target, bool onCaller) noexcept;
    void notePiece(Run& run, double seconds);
    void reclaimAfterFork();
    bool step(Lock& lock);
    void stopFor(std::exception_ptr cause) noexcept;
    bool progressDue(double now) const;
    void reportProgress(double now) noexcept; // without the lock

    const pyre_options* const progress; // null unless the caller wants to hear of it
    double callersTime =
        0; // the calling thread's latest look at the clock, which short calls cannot afford often
    double reportedAt, reportedShare = 0;

    std::vector<Assignment> assignments; // each target's latest
    std::optional<size_t> callersTarget; // has a piece for the calling thread
    bool makingWay = false;              // other threads then assign nothing, even while the lock is free
    TargetSet posted;                    // whose own threads have a piece
    pid_t poster = 0;                    // the process of those threads
    std::exception_ptr error;            // the first

    // Used without the lock.
    std::atomic<double> shareDone = 0;
    std::atomic<bool> heldUp = false;
    std::atomic<bool> stopping = false;
    std::atomic<bool> cancelled = false;
};

} // namespace pyre
