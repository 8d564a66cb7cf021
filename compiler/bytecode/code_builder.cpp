#include "compiler/bytecode/code_builder.h"

#include "compiler/syntax/compile_error.h"
#include "vm/limits.h"
#include "vm/routines.h"

#include <algorithm>

namespace ash {

namespace {

Opcode stepBefore(Opcode test) {
    switch (test) {
    case Opcode::JumpLess: return Opcode::StepLess;
    case Opcode::JumpLessK: return Opcode::StepLessK;
    case Opcode::JumpAtMost: return Opcode::StepAtMost;
    case Opcode::JumpAtMostK: return Opcode::StepAtMostK;
    default: return Opcode::AddK;
    }
}

} // namespace

void CodeBuilder::emit(Span span, Opcode opcode, Register a, Register b, Register c,
                       Instruction::Constant k) {
    if (position() == kMaxInstructions)
        failAt(*prototype.file, span, "this function is too long",
               "the limit is " + std::to_string(kMaxInstructions) + " instructions");
    prototype.ownCode.emplace_back(opcode, a, b, c, k);
    prototype.spans.push_back(span);
}

void CodeBuilder::emitJump(Span span, Opcode opcode, Label target, Register a, Instruction::Constant k) {
    jumps.emplace_back(position(), target);
    emit(span, opcode, a, 0, 0, k);
}

CodeBuilder::Label CodeBuilder::newLabel() {
    labels.push_back(0);
    return {static_cast<uint32_t>(labels.size() - 1)};
}

Register CodeBuilder::take(Span span) {
    if (taken == kMaxRegisters)
        failAt(*prototype.file, span, "too many local variables and arguments in one function",
               "the limit is " + std::to_string(kMaxRegisters));
    prototype.registers = std::max<uint32_t>(prototype.registers, taken + 1);
    return taken++;
}

void CodeBuilder::fuseLoopSteps() {
    for (size_t i = 1; i < prototype.ownCode.size(); ++i) {
        Instruction& step = prototype.ownCode[i - 1];
        const Instruction& test = prototype.ownCode[i];
        if (step.opcode == Opcode::AddK && step.a == test.a && stepBefore(test.opcode) != Opcode::AddK &&
            test.target() < &test)
            step.opcode = stepBefore(test.opcode);
    }
}

void CodeBuilder::finish(Program& program) {
    for (const auto& [from, label] : jumps)
        prototype.ownCode[from].setDistance(static_cast<int32_t>(labels[label.id] - from));
    fuseLoopSteps();
    chooseRoutines(prototype.ownCode);
    prototype.code = prototype.ownCode;
    program.finish(prototype);
}

} // namespace ash
