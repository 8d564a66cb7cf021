// The terms of a vector loop as scalar code, with the values that they have in its first round.
#pragma once

#include "compiler/native/analysis/vector_loop.h"
#include "compiler/native/llvm/code_module.h"

namespace ash {

// A term of any kind from Always to Select but Remainder, on scalars or on vectors. A double holds a value of
// any type.
Ssa applyTerm(Ir& ir, Term::Kind kind, Ssa a, Ssa b = nullptr, Ssa c = nullptr);

// Whether LoopBody::Check passes for a term. The value of a Truth is that of its operand.
Ssa passesCheck(Ir& ir, Term::Kind kind, Ssa value);

Ssa hasSameBits(Ir& ir, Ssa a, Ssa b);
Ssa isNegativeZero(Ir& ir, Ssa value);

// Each term is computed when it is first asked for. Whatever is not as it has to be leads to `refused`.
class FirstRound {
public:
    // `inputs` are the variables, boxed unless they are among the `integers`.
    FirstRound(CodeModule& ir, const VectorLoop& loop, std::vector<Ssa> inputs,
               const std::vector<bool>& integers, IrBlock refused);

    // These are for terms that do not vary or have a stride, and for the start of what is carried.
    Ssa value(TermId id);
    Ssa whole(TermId id);
    void check(TermId id);

    // Whether whole() needs no conversion.
    bool isInteger(TermId id) const { return integerTerms[id]; }

    Ssa lengthOf(TermId array);
    Ssa itemsOf(TermId array);
    Ssa placeOf(TermId array, TermId index); // which may be out of range

    // From the left side of the loop's test to the right, which is about the number of rounds.
    Ssa distanceToGo();

    void require(Ssa condition) const { ir.expect(condition, refused); }

private:
    Ssa compute(const Term& term);
    Ssa within32Bits(Ssa integer);
    Ssa objectIn(TermId id, TypeSet type);

    CodeModule& ir;
    const VectorLoop& loop;
    std::vector<Ssa> inputs;
    const std::vector<bool>& integers;
    IrBlock refused;
    std::vector<Ssa> values;
    std::vector<Ssa> wholes;
    std::vector<bool> integerTerms;
    std::map<std::pair<TermId, TypeSet>, Ssa> objects;
};

} // namespace ash
