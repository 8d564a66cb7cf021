// What a call adds to a trace (docs/trace.md). Without one, none of this runs.
#pragma once

#include "runtime/backend/backend.h"
#include "runtime/devices/device_trace.h"
#include "runtime/execution/record.h"

namespace pyre {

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
    void predict(const Placer& placer, const Work& rest, const KernelState* kernel = nullptr);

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
