// What libpyre adds to a trace (docs/trace.md). Without one, none of this runs.
#pragma once

#include "runtime/backend/backend.h"
#include "runtime/core/record.h"
#include "runtime/trace/trace.h"

namespace pyre {

// The engine's, or the library's own from the first call on. Otherwise null.
extern std::atomic<Trace*> activeTrace;

// Opens the trace unless there is one. Throws a Failure.
Trace& requireTrace(const std::string& path);

// These two do nothing without a trace. Times are by clockSeconds(), and a span ends now.
void traceWarmUp(std::string_view target, const char* step, double began, std::string_view failure);
void traceDeviceFailure(std::string_view target, std::string_view what);

// One compute call, on the thread that makes it.
class CallTrace {
public:
    CallTrace(Trace& trace, const Work& work);
    ~CallTrace();
    CallTrace(const CallTrace&) = delete;
    CallTrace& operator=(const CallTrace&) = delete;

    // This thread's innermost call, or null.
    static CallTrace* current();

    // With the fleet's lock, and before the call teaches anything.
    void predict(const Placer& placer);
    void predict(const Placer& placer, const KernelState& kernel, const Work& rest);

    // For a user's function: its kernel's name, or nothing if it has none.
    void nameCallee(const std::string& kernel);

    // From any thread. A piece that is the whole call on the CPU gets no line of its own.
    struct PieceNote {
        std::string_view target;
        double began, seconds, items;
        const char* role;
        PieceStatus status = PieceStatus::Done;
    };
    void notePiece(const PieceNote& piece) const noexcept;
    void noteTransfer(std::string_view target, Direction direction, uint64_t bytes,
                      double began) const noexcept;

    void finish(const CallRecord& record, std::string_view targets, std::string_view reason,
                std::string_view kernelReason = {});

    // For a call that ends in an error.
    void abandon(const std::exception& error) noexcept;

private:
    void addPrediction(std::string_view target, double seconds);
    TraceLine callLine(uint64_t start, uint64_t length, std::string_view targets,
                       std::string_view reason) const;

    Trace& trace;
    const Work work;
    const uint64_t id;
    CallTrace* const outer;
    const SourcePlace site;
    const uint64_t began;
    std::string op, predictions;
};

} // namespace pyre
