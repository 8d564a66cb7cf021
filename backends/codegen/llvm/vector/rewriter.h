// What the passes that prepare a kernel for vector code share.
#pragma once

#include "runtime/ir/expand.h"

namespace pyre::codegen {

// Those passes leave these in an instruction's `bits`. A Loop has its number there, from 1, or 0 if a kRound
// inside it pays for its fuel.
constexpr uint64_t kKept = 1;   // a Variable that lasts from one run to the next, and starts as zero
constexpr uint64_t kShared = 1; // a Set whose value is the same for every sample, so it spares no lane
constexpr uint64_t kTake = 1;   // a Sample that gives each lane its next one. Its Truth tells if none is left
constexpr uint64_t kRound = 1;  // a Block whose end burns the fuel for the loop around it
constexpr uint64_t kThinned = 2; // an If that all lanes take when refilling the idle ones would pay

constexpr bool isRoutine(const ir::Instruction& instruction) {
    return instruction.op == ir::Op::Block && instruction.bits == ir::kRoutine;
}

constexpr bool isSeldom(const ir::Instruction& instruction) {
    return instruction.op == ir::Op::If && instruction.bits == ir::kSeldom;
}

// Copies a kernel piece by piece. Its constants and arrays come first.
class Rewriter {
public:
    using Ref = ir::Ref;

    explicit Rewriter(const ir::Kernel& kernel);

    Ref add(const ir::Instruction& instruction);
    Ref emit(ir::Op op, Ref a = ir::kNoRef, Ref b = ir::kNoRef);
    Ref constant(ir::Type type, uint64_t bits) { return addInFront({.type = type, .bits = bits}); }
    Ref variableInFront(ir::Type type, uint64_t bits = 0);

    // The instruction at a position of the original, with the operands that stand for its own.
    ir::Instruction renamedAt(Ref position) const;
    void copy(Ref first, Ref end);

    // Of the statements from `first` up to `end`, the values and variables that are used from there on.
    std::vector<Ref> outliving(Ref first, Ref end) const;

    // Stores one of those in a variable in front, which stands for it from here on.
    void carryOut(Ref position, uint64_t variableBits, uint64_t setBits);

    ir::Kernel finish() const;

    const std::vector<ir::Instruction>& code;
    std::vector<Ref> renamed;

private:
    Ref addInFront(const ir::Instruction& instruction);

    const ir::Kernel& kernel;
    std::vector<Ref> lastUse;
    std::vector<ir::Instruction> nodes;
    std::vector<Ref> front, rest;
};

// Numbers the loops, and puts each PhiloxHigh next to its Philox, so that no pass parts them.
ir::Kernel prepareForRewriting(const ir::Kernel& kernel);

} // namespace pyre::codegen
