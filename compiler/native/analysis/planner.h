// How one instruction is compiled. Inference and lowering both follow this plan, so they cannot disagree.
#pragma once

#include "compiler/native/analysis/distrust.h"
#include "compiler/native/analysis/hints.h"

namespace ash {

using Facts = std::vector<Fact>; // by register

struct Plan {
    enum class Route : uint8_t {
        General,     // a call into the runtime
        Tentative,   // inline if the operands have the wanted types, and otherwise the general way
        Speculative, // inline; other types leave this machine code, so afterwards the types are facts
    };

    Route route = Route::Speculative;
    std::array<TypeSet, 2> wants{kAnything, kAnything}; // of the first two operands
    Fact result{kAnything};

    // Whether a bad index or a missing field may leave this machine code too.
    bool expectsSuccess = true;
    bool checksCounter = false;
    const Prototype* callee = nullptr;

    // Where an element-wise operation takes the general way, with operands that might be arrays.
    enum class Arrays : uint8_t { Impossible, Leave, Admitted } arrays = Arrays::Impossible;

    // `result` is that of the inline code. This holds whichever way was taken.
    Fact outcome() const {
        return arrays == Arrays::Admitted ? Fact{static_cast<TypeSet>(result.types | kArrays)} : result;
    }
};

Fact operandFact(const Instruction& instruction, size_t operand, const Facts& facts);

Plan planInstruction(const Instruction& instruction, const SiteHint& hint, const Facts& facts, bool inAttempt,
                     const Distrust& distrust);

// The fact that holds once an operand has passed its check.
inline Fact narrowed(const Fact& fact, TypeSet wanted) {
    return fact.is(wanted) || wanted == kAnything ? fact : Fact{wanted};
}

// Changes `facts` to what holds after the instruction, on the edge that it jumps along if there is one.
void applyPlan(const Instruction& instruction, const Plan& plan, Facts& facts);

} // namespace ash
