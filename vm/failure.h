// Why a script stopped running forward. An operation that fails sets Vm::failure and returns
// Value::failed(), and each caller passes that on. No C++ exception crosses an Ash frame, so native code
// needs no unwind tables, and a caught error costs little.
#pragma once

#include "vm/builtin.h"

#include <array>
#include <string>
#include <vector>

namespace ash {

constexpr std::string_view kOutOfMemoryMessage = "out of memory";
constexpr std::string_view kStackOverflowMessage = "stack overflow";

struct Failure {
    // Only an Error can be caught.
    enum class Kind : uint8_t { Error, Exit, Interrupted, OutputFailed };

    // Turns the culprits into a note for the report. Most errors are caught, so it runs only for the others.
    using Explain = std::string (*)(const Failure& failure);

    Kind kind = Kind::Error;
    Value value = Value::none(); // what was raised
    int code = 0;                // the status of an Exit, an errno value or a MemoryLimit
    Explain explain = nullptr;
    std::vector<Value> culprits;
    const Builtin* builtin = nullptr; // that raised it

    // Each frame adds its place as the failure leaves it. Only both ends of a long trace are kept, so that
    // unwinding needs no memory.
    static constexpr size_t kTraceEnd = 10;
    std::array<const Instruction*, 2 * kTraceEnd> trace{};
    size_t depth = 0;

    static size_t traceSlot(size_t frame) {
        return frame < kTraceEnd ? frame : kTraceEnd + frame % kTraceEnd;
    }
    void addToTrace(const Instruction* place) { trace[traceSlot(depth++)] = place; }
};

} // namespace ash
