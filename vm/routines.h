// Which of the interpreter's routines runs an instruction.
//
// Most of an instruction's time is the indirect jump that leads to it. So beside a routine for each opcode,
// there is one for each pair of common ones, which runs an instruction and the next. The second keeps a
// routine of its own for the jumps that land on it, and no other engine sees any of this.
#pragma once

#include "vm/bytecode.h"

#include <span>

// clang-format off
// Each has a common case that neither jumps, allocates nor fails.
#define ASH_PAIR_FIRSTS(X) \
    X(Move) X(Load) X(GetCell) X(Add) X(Subtract) X(Multiply) X(Divide) X(AddK) X(SubtractK) X(MultiplyK) \
    X(RemainderK) X(GetIndex) X(GetField) X(SetIndex) X(SetField)

// Those marked COPY have such a case too, and the pair's routine holds a copy of it. It jumps to the others.
#define ASH_PAIR_SECONDS(COPY, JUMP, first) \
    COPY(first, Move) COPY(first, Load) COPY(first, GetCell) COPY(first, Add) COPY(first, Subtract) \
    COPY(first, Multiply) COPY(first, Divide) COPY(first, AddK) COPY(first, SubtractK) COPY(first, MultiplyK) \
    COPY(first, RemainderK) COPY(first, GetIndex) COPY(first, GetField) COPY(first, SetIndex) \
    COPY(first, SetField) \
    JUMP(first, JumpIf) JUMP(first, JumpIfNot) JUMP(first, JumpLess) JUMP(first, JumpNotLess) \
    JUMP(first, JumpNotAtMost) JUMP(first, JumpNotEqualK) JUMP(first, JumpNotLessK) JUMP(first, StepLess) \
    JUMP(first, StepLessK) JUMP(first, EachNext) JUMP(first, CallNamed) JUMP(first, CallBuiltin) JUMP(first, Return)
// clang-format on

namespace ash {

// The routines are numbered as the opcodes, and then come the pairs, by their first and then their second.
void chooseRoutines(std::span<Instruction> code);

} // namespace ash
