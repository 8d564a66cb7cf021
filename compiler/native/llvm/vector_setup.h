// What the vector form of a loop finds out before its first round: where its arrays are, that they do not
// overlap in a way that would show, and how many rounds stay within them.
#pragma once

#include "compiler/native/llvm/first_round.h"

namespace ash {

struct VectorSetup {
    struct Load {
        Ssa start;  // a stream's first element, or that of an array to gather from
        Ssa length; // of the array
    };

    Ssa rounds = nullptr;
    Ssa alignedStart = nullptr; // the round, 0 or before, from which the vectors of one stream are aligned
    std::map<TermId, Load> loads;
    std::vector<Ssa> storePlaces;
};

// Leaves `spared` rounds undone. Afterwards `first` has every term that the rounds ask it for.
VectorSetup setUpRounds(CodeModule& ir, const VectorLoop& loop, FirstRound& first, Ssa spared, int lanes);

// From a number of rounds to a number of elements, and back.
inline Ssa forwards(Ir& ir, const VectorLoop& loop, Ssa number) {
    return loop.direction > 0 ? number : LLVMBuildNeg(ir.builder, number, "");
}

} // namespace ash
