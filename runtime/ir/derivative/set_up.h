// Takes the loops that are the same for every sample out of a kernel, into one that runs once. What they
// leave in Variables and Arrays reaches the samples through their data, as the *exports*: a row that holds
// the single values, then the length of each array, and then the arrays' elements.
#pragma once

#include "runtime/ir/kernel.h"

#include <optional>

namespace pyre::ir::derivative {

struct SetUp {
    // Its outputs are the exports, but for elements past Setting::Width. It first clears as much of each
    // array as Setting::Exports says, since a cell that nothing stores to would differ between devices.
    Kernel shared;
    Kernel sample; // reads them at Setting::Exports

    std::vector<bool> moves; // with the inputs, for each single value and then each array
    size_t singles = 0;
};

// Nothing if there is no such loop. The kernel has been simplified, and so are the results.
std::optional<SetUp> splitSetUp(const Kernel& kernel);

// Also writes 1 for each slot that the outputs move with, at that distance from the column Setting::Width.
Kernel noteSlotsRead(const Kernel& shared);

} // namespace pyre::ir::derivative
