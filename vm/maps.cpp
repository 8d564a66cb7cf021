#include "vm/maps.h"

#include "vm/arrays.h"
#include "vm/key_walk.h"
#include "vm/limits.h"
#include "vm/memory_limit.h"

#include <algorithm>
#include <new>

namespace ash {

namespace {

KeyTable* newKeyTable(Heap& heap, size_t wanted, bool shared) {
    if (wanted > kMaxMapKeys)
        passLimit(MemoryLimit::Map);
    const auto capacity = static_cast<uint32_t>(std::bit_ceil(std::max<size_t>(wanted, 4)));
    auto* table = new (heap.allocateBuffer(KeyTable::bytesFor(capacity, shared)))
        KeyTable{0, 0, capacity, 0, shared, false};
    std::fill_n(table->index(), size_t{2} * capacity, KeyTable::kAbsent);
    return table;
}

// Needs a free slot, and a key that is not there yet.
uint32_t appendKey(KeyTable* table, String* key) {
    const uint32_t hash = key->hash();
    const uint32_t mask = 2 * table->capacity - 1;
    uint32_t place = hash & mask;
    // A key that comes back takes its old place, or each return would make the search for it longer.
    const auto isFree = [&](uint32_t entry) {
        return entry == KeyTable::kAbsent || ((entry ^ hash) <= mask && !table->keys()[entry & mask]);
    };
    while (!isFree(table->index()[place]))
        place = (place + 1) & mask;
    const uint32_t slot = table->used++;
    table->index()[place] = (hash & ~mask) | slot;
    table->keys()[slot] = key;
    ++table->count;
    return slot;
}

// Gives the map a table of its own, without holes and with room for half as many keys again.
void rebuild(Heap& heap, Map* map) {
    const size_t count = map->count();
    KeyTable* table = newKeyTable(heap, std::max(count + 1, std::min(count + count / 2, kMaxMapKeys)), false);
    auto* values = reinterpret_cast<Value*>(table->index() + size_t{2} * table->capacity);
    map->forEach([&](String* key, Value value) { values[appendKey(table, key)] = value; });
    *map = {table, values};
}

} // namespace

KeyTable* newSharedKeyTable(Heap& heap, std::span<String* const> keys) {
    KeyTable* table = newKeyTable(heap, keys.size(), true);
    for (String* key : keys)
        appendKey(table, key);
    return table;
}

uint32_t store(Heap& heap, Map* map, String* key, Value value) {
    uint32_t slot = map->table->find(key);
    if (slot == KeyTable::kAbsent) {
        if (map->table->shared || map->table->used == map->table->capacity)
            rebuild(heap, map);
        slot = appendKey(map->table, key);
    }
    map->values[slot] = value;
    return slot;
}

void erase(Heap& heap, Map* map, String* key) {
    uint32_t slot = map->table->find(key);
    if (slot == KeyTable::kAbsent)
        return;
    // Mostly holes would make every walk over the map slow.
    if (map->table->shared || map->table->used > 4 * size_t{map->count()} + 16) {
        rebuild(heap, map);
        slot = map->table->find(key);
    }
    KeyTable* table = map->table;
    map->values[slot] = table->walked ? tombstoneFor(heap, table, table->keys()[slot]) : Value::none();
    table->keys()[slot] = nullptr;
    --table->count;
    while (table->first < table->used && !table->keys()[table->first])
        ++table->first;
}

Array* keysOf(Heap& heap, const Map* map) {
    Array* keys = newArray(heap, map->count());
    map->forEach([&](String* key, Value) { keys->items[keys->count++] = Value(key); });
    return keys;
}

} // namespace ash
