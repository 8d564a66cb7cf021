// Which types reach each instruction, found by following values through the whole program.
//
// These are only guesses: machine code checks each one that it relies on. So the analysis may stop early or
// miss what a later line at the prompt does, and the price is speed, never a wrong answer. The JIT and `kiln`
// use the same hints, and the interpreter records no profile.
#pragma once

#include "compiler/flow/flow_graph.h"
#include "compiler/native/analysis/fact.h"
#include "compiler/native/analysis/host_inputs.h"

namespace ash {

struct SiteHint {
    TypeSet first = 0; // the operands' types; empty where the code is not reached
    TypeSet second = 0;
    TypeSet elements = 0;              // of the first, if it is an array
    bool regular = false;              // the maps all have the keys of `literal`
    bool onArrays = false;             // it is element-wise, and an operand is an array and never a number
    Place literal{};                   // that made some of the maps, if any did
    const Prototype* callee = nullptr; // the only one
    Value constant = Value::none();    // the only number that a cell is ever given, if there is one
};

struct FunctionHints {
    bool called = false;
    bool escapes = false;        // it is used as a value
    std::vector<TypeSet> inputs; // the parameters, then the copied variables
    std::vector<SiteHint> sites; // one for each instruction
};

// In the order of `graphs`. A call of a function that has no graph may give anything.
std::vector<FunctionHints> findHints(std::span<const FlowGraph> graphs, const HostInputs& host);

} // namespace ash
