// Maps on a sample's heap. Their entries stand in the order of insertion, with holes where keys were deleted.
// A key is a string's boxed word.
#pragma once

#include "compiler/kernel/heap.h"

namespace ash::kernel {

// With these keys. Their values are for the caller to store.
HeapObject allocateMap(Context& cx, Pool& pool, std::span<const Term> keys, Ref keeper);

// The position of the key's entry, or -1. It is a constant where all maps of the pool have the same keys and
// this one is written in the code.
Term findKey(const HeapObject& map, const Symbolic& key);

// Likewise, but adds an entry if there is none.
Term findOrAddKey(const HeapObject& map, const Symbolic& key);

void removeKey(const HeapObject& map, const Symbolic& key);

Term countOfKeys(const HeapObject& map);

// After this, the map's entries stand at the positions below its length.
void closeHoles(const HeapObject& map);

Term keyAt(const Cells& keys, Term position);

} // namespace ash::kernel
