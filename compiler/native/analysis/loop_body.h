// One round of an inner loop as a list of terms without branches: what it computes from the variables at its
// start, and what it stores. A branch becomes a guard on its stores, and a choice between its values.
#pragma once

#include "compiler/flow/flow_graph.h"

#include <optional>

namespace ash {

class ProgramAnalysis;
struct AnalysedFunction;

using TermId = uint32_t;

constexpr TermId kAlways = 0; // the guard of what no branch leads round

struct Term {
    // clang-format off
    enum class Kind : uint8_t {
        Always, Truth, Equal, Less, AtMost, Not, And, Or,          // conditions
        Add, Subtract, Multiply, Divide, Negate, Abs, Sqrt, Floor, // these pass a NaN on
        Min, Max, Remainder,
        Select,              // of a condition and two values
        Constant, Input,
        Element,             // of an array, an index and a guard, before the round has stored anything
        Field, Length, Math, // these never vary
    };
    // clang-format on

    Kind kind;
    std::array<TermId, 3> operands{}; // earlier terms, or kAlways
    uint64_t detail = 0;              // a Constant's bits, or the number of an Input's variable
    Place place{};                    // of a Field, whose key it has
    const char* symbol = nullptr;     // what Math calls
    bool varies = false;              // from round to round
    uint32_t storesBefore = 0;        // the last read of an Element
};

struct LoopBody {
    struct Variable {
        int home;     // a register, or kNoRegister
        Place cell{}; // an instruction that names it, if it has no register
        TermId before = kAlways;
        TermId after = kAlways;
    };

    struct Store {
        TermId array, index, value, guard;
        uint32_t instruction;
    };

    // Where the guard holds, the term must be a number and no NaN; a Truth must be of that or of a boolean.
    // Whatever is no number reads as NaN, so if all checks pass, no instruction has raised or joined strings.
    struct Check {
        TermId term, guard;
    };

    TermId add(Term term);
    TermId add(Term::Kind kind, TermId a, TermId b = kAlways, TermId c = kAlways) {
        return add({kind, {a, b, c}});
    }
    TermId negation(TermId condition);
    TermId both(TermId a, TermId b);

    std::optional<double> constantOf(TermId term) const;

    std::vector<Term> terms{{Term::Kind::Always}};
    std::vector<Variable> variables; // all that a round reads, or leaves for later
    std::vector<Store> stores;
    std::vector<Check> checks;
    TermId test = kAlways; // a Less or an AtMost, on which the round runs
};

// Nothing if the loop has other effects, another way out, or an operation that no term stands for.
std::optional<LoopBody> describeRound(const ProgramAnalysis& analysis, const AnalysedFunction& function,
                                      const Loop& loop);

} // namespace ash
