// Kernel IR, and what is made from it, as text.
#pragma once

#include "runtime/ir/kernel.h"

namespace pyre::ir {

struct ListingLine {
    std::string text;
    Place place{}; // in the script
};

using Listing = std::vector<ListingLine>;

// Constants stand where they are used.
Listing listingOf(const Kernel& kernel);

// The listing, with the source line beside each instruction that begins one.
std::string print(const Kernel& kernel);

} // namespace pyre::ir
