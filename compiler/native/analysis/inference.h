// Type inference: the facts that hold at the start of each block, if every check before it has passed.
#pragma once

#include "compiler/native/analysis/planner.h"
#include "compiler/native/analysis/unit_graph.h"

namespace ash {

struct InferenceInput {
    const FlowGraph& graph;
    const FunctionHints& hints;
    const Distrust& distrust;

    Plan plan(const BasicBlock& block, uint32_t index, const Facts& facts) const {
        return planInstruction(graph.prototype.code[index], hints.sites[index], facts,
                               block.handler != kNoBlock, distrust);
    }
};

// Sees each direct call, with the facts before it. The last sight of a call is the one that holds.
using CallVisitor = std::function<void(const Instruction& call, const Plan& plan, const Facts& facts)>;

// One for each node. Only live registers have a meaning.
std::vector<Facts> inferFacts(const InferenceInput& input, std::span<const UnitNode> nodes,
                              const Facts& atEntry, const CallVisitor& visitCall = {});

} // namespace ash
