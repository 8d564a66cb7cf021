#pragma once

#include "vm/bytecode.h"

#include <set>

namespace ash {

// Guesses that a run has proved wrong, and that are not to be made again.
struct Distrust {
    std::set<const Instruction*> sites;
    std::set<const Instruction*> entries; // of functions and loops, whose inputs had other types
    bool everything = false;

    bool coversSite(const Instruction* place) const { return everything || sites.contains(place); }
    bool coversEntry(const Instruction* place) const { return everything || entries.contains(place); }
};

} // namespace ash
