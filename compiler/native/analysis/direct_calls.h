// Builtins that machine code calls on bare doubles, past their argument checks.
#pragma once

#include "vm/bytecode.h"

#include <string_view>

namespace ash {

struct DirectCall {
    std::string_view builtin;
    uint32_t arguments; // all numbers, as the result is
    const char* symbol; // in vm/native_runtime.h
    bool draws = false; // it takes the Vm instead, and is the only kind with an effect

    // It gives one of its arguments, and takes more than two as well.
    bool picks() const { return builtin == "min" || builtin == "max"; }
};

// Null for any other instruction.
const DirectCall* directCallOf(const Instruction& instruction);

// It is arithmetic in all but its form.
inline bool callsMath(const Instruction& instruction) {
    const DirectCall* call = directCallOf(instruction);
    return call && !call->draws;
}

} // namespace ash
