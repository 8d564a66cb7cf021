// Carries out one call's schedule. The calling thread runs the CPU's pieces, and any piece that is all that
// is left; each GPU's own thread runs the others. A pinned thread drives no GPU, whose helpers would inherit
// its core.
#pragma once

#include "runtime/core/call_trace.h"
#include "runtime/core/fleet.h"

#include "pyre.h"

namespace pyre {

constexpr const char* kCancelled = "the call was cancelled";

// Between two looks at progress, while the calling thread has nothing to run.
constexpr std::chrono::milliseconds kLongestWait{10};

// For RunContext.
uint64_t newCallId();

// Tells the caller of a long call how far it is, and hears whether it should go on.
class ProgressReporter {
public:
    ProgressReporter(const pyre_options* options, double began) : options(options), reported(began) {}

    bool wanted() const { return options && options->progress; }

    // False once the caller has cancelled.
    bool report(double fraction) noexcept;

    // Whether this thread is inside a caller's progress function.
    static bool active();

private:
    const pyre_options* options;
    double reported;
    double highest = 0;
    bool cancelled = false;
};

// Passes a piece's transfers on to the trace, if there is one.
class TracingWatcher : public Watcher {
public:
    // With the fleet's lock.
    TracingWatcher(const CallTrace* trace, const Target& target) : trace(trace), id(trace ? target.id : "") {}

    void noteTransfer(Direction direction, uint64_t bytes, double began) noexcept override {
        if (trace)
            trace->noteTransfer(id, direction, bytes, began);
    }

    void notePiece(double began, double seconds, double items, const char* role, PieceStatus status) const {
        if (trace)
            trace->notePiece({id, began, seconds, items, role, status});
    }

protected:
    ~TracingWatcher() = default;

private:
    const CallTrace* trace;
    std::string id;
};

class Call final : Client {
public:
    // Both need the fleet's lock. `calls` is as for Schedule.
    Call(Fleet& fleet, const Piece& piece, const Work& work, const pyre_options* options, uint32_t calls);
    ~Call();
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    // Throws a Failure if the call cannot be finished.
    CallRecord run(Lock& lock);

    uint64_t risky() const { return riskySamples; }
    const Schedule& outcome() const { return schedule; }

    // What failed on the way, or empty.
    const std::string& mishaps() const { return failures; }

private:
    class PieceWatcher;

    void advance() noexcept override;
    void serve(Lock& lock, size_t target) noexcept override { runPiece(lock, target, false); }
    void runPiece(Lock& lock, size_t target, bool onCaller) noexcept;
    void notePiece(size_t target, const PieceResult& result, double seconds, const std::string& failure);
    void reportProgress() noexcept;
    void finishInPlace(Lock& lock);

    Fleet& fleet;
    const Piece piece;
    const Work work;
    const uint64_t id;
    const double began;
    ProgressReporter progress;
    Schedule schedule;
    const CallTrace* const trace = CallTrace::current();

    std::vector<Assignment> assignments; // each target's latest
    std::optional<size_t> callersTarget; // has a piece for the calling thread
    uint64_t riskySamples = 0;
    std::string failures;
    bool deviceLost = false;
    bool outOfMemory = false; // in our own bookkeeping
    bool written = false;     // some output is final

    // Used without the lock.
    std::atomic<double> itemsDone = 0;
    std::atomic<bool> cancelled = false;
};

// Why PYRE_TARGETS leaves nothing to run on.
std::string noTargetMessage(const Fleet& fleet);

} // namespace pyre
