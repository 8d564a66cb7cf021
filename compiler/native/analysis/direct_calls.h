// Calls of builtins that machine code makes on bare doubles, past their argument checks.
#pragma once

#include "vm/builtin.h"

namespace ash {

// Null for any other instruction.
inline const DirectCall* directCallOf(const Instruction& instruction) {
    constexpr uint32_t kMostPicked = 16;
    if (instruction.opcode != Opcode::CallBuiltin)
        return nullptr;
    const Builtin& builtin = *instruction.k.builtin;
    const DirectCall& direct = builtin.traits.direct;
    const Arity arity = direct.picks() ? Arity(2, kMostPicked) : Arity(builtin.arity.least);
    return direct.symbol && arity.allows(instruction.c) ? &direct : nullptr;
}

// It is arithmetic in all but its form.
inline bool callsMath(const Instruction& instruction) {
    const DirectCall* call = directCallOf(instruction);
    return call && !call->draws();
}

} // namespace ash
