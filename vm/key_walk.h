// The keys of a large map for an `each` loop, a few at a time, so that a loop which stops early does not pay
// for the rest.
//
// The loop still sees exactly the keys that were there at its start. Later ones stand past `end`, a rebuild
// leaves the old table as it was, and a table that has been walked keeps a deleted key in its hole.
#pragma once

#include "vm/arrays.h"
#include "vm/maps.h"

namespace ash {

// Engines take it for an array, and look closer only at the end of that.
struct KeyWalk {
    static constexpr uint32_t kBatch = 32;

    Array batch; // its capacity is 0 while more keys may follow, which no other array's is
    Value keys[kBatch];
    Map map;
    uint32_t next; // slots
    uint32_t end;
    uint32_t holes; // how many the table had at the start

    // Null for a plain array, and for the last batch.
    static KeyWalk* behind(Array* array) {
        return array->capacity == 0 ? reinterpret_cast<KeyWalk*>(array) : nullptr;
    }

    // Replaces the batch by the next one, which is empty only at the end.
    void advance(uint32_t most = kBatch);
};

// All the keys of a small map, or the first batch of a KeyWalk.
Array* startKeyWalk(Heap& heap, const Map* map);

// What stands in place of the value of a key that is about to be deleted from a walked table.
Value tombstoneFor(Heap& heap, const KeyTable* table, String* key);

} // namespace ash
