// How long the loops of top-level code will be, as far as its constants tell before it runs.
#pragma once

#include "compiler/flow/flow_graph.h"

namespace ash {

struct LoopEstimate {
    const Prototype* function;
    Loop loop;
    int depth;           // how many loops are around it, here and in the callers
    double runs;         // how often it starts
    double rounds;       // 1 where there is no telling, or the loop may stop early
    double instructions; // in one run, with the functions that they call by name
};

// In the order in which the loops start. Code under a condition is left out, so the estimates err towards
// less.
std::vector<LoopEstimate> estimateLoops(const Prototype& topLevel);

// The first loop that takes so many instructions, or null. Machine code is entered only at the start of a
// round, so if nearly all of that loop is in a long loop nest inside it, this gives the inner one.
const LoopEstimate* firstSlowLoop(std::span<const LoopEstimate> estimates, double instructions);

} // namespace ash
