// The shim's list of our code's live blocks. It takes no lock, and nothing from malloc.
#pragma once

#include "shim.h"

#include <cstddef>

namespace faults {

void openLedger();

void noteAllocated(void* block, size_t bytes, uint64_t number);

// False if the block must not be freed after all, since the search for leaks is reading memory.
bool noteFreed(void* block);

// Counts the open descriptors, and the blocks that no word in the process leads to. Freed memory has to be
// blank for that.
void findLeaks(Tally& tally);

} // namespace faults
