// What is told of a finished call: to pyre_last, the trace and recent.jsonl.
#pragma once

#include "runtime/execution/origins.h"
#include "runtime/placement/schedule.h"

namespace pyre {

// Plain data, so that keeping one costs a short call next to nothing.
struct CallRecord {
    Work work;
    uint8_t kinds = 0; // a bit for each Kind that took part
    Reason reason = Reason::NoWork;
    double seconds = 0;
    double predicted = -1;
    double ended = 0; // by clockSeconds()
    TargetSet used{};
    const KnownOrigin* origin = nullptr;

    // Of a user's function.
    std::optional<uint64_t> kernel{}; // the first word of its IR's fingerprint
    bool compiled = true;             // some samples did not run as ordinary calls
};

// Such as "matmul" or "kernel:HASH", or "function" for one without IR.
std::string opText(const CallRecord& record);

constexpr uint8_t kindBit(Kind kind) {
    return 1 << static_cast<unsigned>(kind);
}

uint8_t kindsIn(const Placer& placer, TargetSet targets);

// Such as "cpu+cuda".
std::string kindsText(uint8_t kinds);

// `detail` adds to the reason, and may be empty.
std::string reasonText(const CallRecord& record, const std::string& detail);

JsonObject recentEntry(const CallRecord& record, const std::string& targets, const std::string& kernelReason);

// Each candidate's prediction, to be taken before the call teaches them anything.
std::string predictionsText(const Placer& placer, const Work& work, const KernelState* kernel = nullptr);

// The ids that took part, joined by '+'.
std::string targetsText(const Placer& placer, TargetSet used);

std::string traceLine(const CallRecord& record, const std::string& predictions, const Placer& placer,
                      const std::string& detail);

// On standard error, marked as ours.
void printTraceLine(const std::string& line);

} // namespace pyre
