// The blocks that one piece of machine code covers: a whole function, or one loop of it.
#pragma once

#include "compiler/flow/flow_graph.h"

#include <functional>

namespace ash {

struct VectorLoop;

struct UnitNode {
    static constexpr uint32_t kOutside = UINT32_MAX;

    const BasicBlock* block;
    const Loop* loop; // the peeled loop that it is part of, or null
    bool firstRound;
    bool entersLoop;                        // that round starts here
    const VectorLoop* vectorLoop = nullptr; // which runs before the block

    // Other nodes, for the block's edges of the same names.
    uint32_t next = kOutside;
    uint32_t taken = kOutside;
    uint32_t handler = kOutside;
    uint32_t predecessors = 0; // an edge to a handler counts as many
};

enum class LoopShape : uint8_t {
    Plain,
    // It gets a copy of its blocks for its first round. That round checks the types, bounds and layouts that
    // do not change, so the rounds after it need not.
    Peeled,
    // Its body is outside the unit, since vector code is expected to leave no round to it.
    TestOnly,
};

// Starts at the entry, and has each node after one of its predecessors. `loop` is null for the whole
// function. `shapeOf` is asked about the innermost loops.
std::vector<UnitNode> buildUnitGraph(const FlowGraph& graph, const Loop* loop,
                                     const std::function<LoopShape(const Loop&)>& shapeOf);

} // namespace ash
