#include "vm/key_walk.h"

namespace ash {

Array* startKeyWalk(Heap& heap, const Map* map) {
    KeyTable* table = map->table;
    if (table->shared || table->count <= KeyWalk::kBatch)
        return keysOf(heap, map);
    auto* walk = static_cast<KeyWalk*>(heap.allocateCell(sizeof(KeyWalk)));
    walk->batch = {walk->keys, 0, 0};
    walk->map = *map;
    walk->next = table->first;
    walk->end = table->used;
    walk->holes = table->holes();
    table->walked = true;
    // Any number of holes may follow the oldest key, which is all that many loops want.
    walk->advance(1);
    return &walk->batch;
}

// The count of holes serves as the table's clock.
Value tombstoneFor(Heap& heap, const KeyTable* table, String* key) {
    return Value(newArray(heap, std::array{Value(key), Value::count(table->holes())}));
}

void KeyWalk::advance(uint32_t most) {
    const bool lostKeys = map.table->holes() != holes;
    String** const slots = map.table->keys();
    uint32_t count = 0;
    uint32_t slot = next;
    for (; slot < end && count < most; ++slot) {
        if (slots[slot]) {
            keys[count++] = Value(slots[slot]);
        } else if (lostKeys && map.values[slot].isArray()) {
            const Value* tombstone = map.values[slot].array()->items;
            if (tombstone[1].number() >= holes)
                keys[count++] = tombstone[0];
        }
    }
    next = slot;
    batch.count = count;
    batch.capacity = slot == end ? kBatch : 0;
}

} // namespace ash
