// What a call adds to a trace (docs/trace.md). Without one, none of this runs.
#pragma once

#include "runtime/backend/backend.h"
#include "runtime/devices/device_trace.h"
#include "runtime/execution/record.h"

#include "pyre.h"

namespace pyre {

// One compute call, on the thread that makes it.
class CallTrace {
public:
    CallTrace(Trace& trace, const Work& work, const Caller& caller);
    ~CallTrace();
    CallTrace(const CallTrace&) = delete;
    CallTrace& operator=(const CallTrace&) = delete;

    // This thread's innermost call, or null.
    static CallTrace* current();

    // With the fleet's lock, and before the call teaches anything.
    void predict(const Placer& placer, const Work& rest, const KernelState* kernel = nullptr);

    uint64_t number() const { return id; }

    // For a call that may take long, so that a trace which is cut off still has it.
    void begin();

    // For a user's function, with the fleet's lock.
    void nameKernel(const std::string& name, bool isNew);
    void noteHostShare(const pyre_host_share& share, std::string_view reason);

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
    TraceLine opening(std::string_view event, uint64_t start) const;
    TraceLine callLine(uint64_t start, uint64_t length, std::string_view targets,
                       std::string_view reason) const;

    Trace& trace;
    const Work work;
    const uint64_t id;
    CallTrace* const outer;
    const Caller caller;
    const SourcePlace site;
    const uint64_t began;
    std::string function, kernel; // ids of units
    std::string predictions, hostReason;
    pyre_host_share hostShare{};
};

} // namespace pyre
