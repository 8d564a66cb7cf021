// Writes one function's instructions, and keeps account of its jumps and registers.
#pragma once

#include "vm/program.h"

namespace ash {

class CodeBuilder {
public:
    struct Label {
        uint32_t id;
    };

    explicit CodeBuilder(Prototype& prototype) : prototype(prototype) {}

    void emit(Span span, Opcode opcode, Register a = 0, Register b = 0, Register c = 0,
              Instruction::Constant k = {});
    void emitJump(Span span, Opcode opcode, Label target, Register a = 0, Instruction::Constant k = {});

    // Of the latest instruction. See Prototype::feedsFormula.
    void feedFormula() { prototype.formulaParts.push_back(position() - 1); }

    Label newLabel();
    void place(Label label) { labels[label.id] = position(); }
    uint32_t position() const { return static_cast<uint32_t>(prototype.ownCode.size()); }

    // Registers are taken and released like a stack.
    Register firstFree() const { return taken; }
    Register take(Span span);
    void releaseFrom(Register first) { taken = first; }

    void addHandler(const Handler& handler) { prototype.handlers.push_back(handler); }

    void finish(Program& program);

private:
    void fuseLoopSteps();

    Prototype& prototype;
    std::vector<uint32_t> labels;
    std::vector<std::pair<uint32_t, Label>> jumps;
    Register taken = 0;
};

} // namespace ash
