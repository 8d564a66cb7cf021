// Cuts long loops into segments. The reverse sweep keeps only the state at the start of each, and runs one
// segment again when it needs its tape.
#pragma once

#include "runtime/ir/derivative/dependence.h"

#include <set>

namespace pyre::ir::derivative {

// As the `bits` of a Loop. Any other has kFirstLoopNumber and its number among the loops that it came from.
constexpr uint64_t kOverSegments = 1;
constexpr uint64_t kWithinSegment = 2;
constexpr uint64_t kFirstLoopNumber = 3;

// Cuts the loops with these numbers. Every Array of the result is followed by the Variable of its length.
Kernel cutLoops(const Kernel& kernel, const std::set<uint64_t>& numbers);

// What a loop reads from outside.
struct LoopState {
    LoopState(const Kernel& kernel, const Regions& regions, Ref loop);

    std::set<Ref> values;
    std::set<Ref> variables;
    std::set<Ref> arrays; // only those that it, or later code, may change
    bool draws = false;
};

} // namespace pyre::ir::derivative
