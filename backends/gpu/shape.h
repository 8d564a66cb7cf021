// Where a kernel's arrays and tables lie on a GPU, and what its loops cost. The generator and the backend
// each work it out from the same kernel.
#pragma once

#include "runtime/ir/kernel.h"

#include <map>

namespace pyre::gpu {

// In scratch, an array's first element is number `fixedBefore + roomsBefore * room`.
struct ArrayHome {
    bool local = false;
    uint64_t fixedBefore = 0;
    uint64_t roomsBefore = 0;
};

// Costs are in units of fuel: about one instruction.
struct Shape {
    explicit Shape(const ir::Kernel& kernel);

    uint64_t scratchWords(uint64_t room) const { return fixedWords + roomArrays * room; }

    std::map<ir::Ref, ArrayHome> arrays;
    uint64_t fixedWords = 0;
    uint64_t roomArrays = 0;

    std::vector<uint64_t> tables;      // one after another
    std::vector<uint64_t> tableStarts; // in `tables`

    std::map<ir::Ref, uint64_t> roundCosts; // of each Loop, without the loops in it
    uint64_t loopsCost = 0;                 // of one round of each
    uint64_t straightCost = 0;              // of what is in no loop
};

} // namespace pyre::gpu
