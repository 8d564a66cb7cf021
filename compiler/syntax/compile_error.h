#pragma once

#include "vm/diagnostic.h"
#include "vm/process.h"

namespace ash {

// Thrown at the first fault in a source text.
struct CompileError {
    Diagnostic diagnostic;
    bool wantsMore = false; // the text ended too soon, so a prompt can ask for another line
};

[[noreturn]] inline void failAt(const SourceFile& file, Span span, std::string message,
                                std::string notes = {}) {
    throw CompileError{{std::move(message), &file, span, std::move(notes)}};
}

// The limits on nesting and on chains each fit the stack, but their product need not.
inline void requireStack(const SourceFile& file, Span span) {
    if (isBelow(nativeStackFloor()))
        failAt(file, span, "this code is nested too deeply", "move parts of it into variables or functions");
}

} // namespace ash
