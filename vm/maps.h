// Maps from strings to values, in insertion order.
//
// Keys and values stand in parallel lists, by slot. All maps made by literals with the same keys share one
// key table, so a record costs only its values, and the table's address tells native code its layout. A map
// takes a table of its own when it first gains or loses a key. Deleting leaves a hole until the next rebuild.
#pragma once

#include "vm/strings.h"
#include "vm/value.h"

#include <span>

namespace ash {

// Followed in memory by `capacity` keys, a hash index of twice as many places and, unless it is shared,
// `capacity` values.
struct KeyTable {
    static constexpr uint32_t kAbsent = UINT32_MAX;

    uint32_t used;       // slots, holes included
    uint32_t count;      // keys
    uint32_t capacity;   // a power of two
    uint32_t first : 30; // the slot of the oldest key; a rebuild comes long before it could overflow
    bool shared : 1;
    bool walked : 1; // see key_walk.h

    // A hole's key is null.
    String** keys() { return reinterpret_cast<String**>(this + 1); }
    uint32_t* index() { return reinterpret_cast<uint32_t*>(keys() + capacity); }

    uint32_t holes() const { return used - count; }

    static size_t bytesFor(size_t capacity, bool shared) {
        return sizeof(KeyTable) +
               capacity * (sizeof(String*) + 2 * sizeof(uint32_t) + (shared ? 0 : sizeof(Value)));
    }

    bool holdsAt(uint32_t slot, const String* key) { return slot < used && keys()[slot] == key; }

    uint32_t find(String* key) {
        const uint32_t hash = key->hash();
        const uint32_t mask = 2 * capacity - 1;
        for (uint32_t place = hash & mask;; place = (place + 1) & mask) {
            const uint32_t entry = index()[place];
            if (entry == kAbsent)
                return kAbsent;
            // The bits above the slot repeat the hash, which saves a visit to most wrong keys.
            if ((entry ^ hash) > mask)
                continue;
            const String* candidate = keys()[entry & mask];
            if (candidate == key || (candidate && sameText(candidate, key)))
                return entry & mask;
        }
    }
};

static_assert(sizeof(KeyTable) == 16);

struct Map {
    KeyTable* table;
    Value* values;

    uint32_t count() const { return table->count; }

    Value* find(String* key) const {
        const uint32_t slot = table->find(key);
        return slot == KeyTable::kAbsent ? nullptr : values + slot;
    }

    template <typename Visit>
    void forEach(Visit visit) const {
        for (uint32_t slot = table->first; slot < table->used; ++slot)
            if (String* key = table->keys()[slot])
                visit(key, values[slot]);
    }
};

constexpr size_t kMostSharedKeys = 64;

// The keys must differ. The table and its keys live as long as a map that uses it, or its Program.
KeyTable* newSharedKeyTable(Heap& heap, std::span<String* const> keys);

// Copies one value for each key of the shared table.
inline Map* newMap(Heap& heap, KeyTable* shared, const Value* values) {
    const size_t count = shared->count;
    auto* map = static_cast<Map*>(heap.allocateCell(sizeof(Map) + count * sizeof(Value)));
    *map = {shared, reinterpret_cast<Value*>(map + 1)};
    for (size_t slot = 0; slot < count; ++slot)
        map->values[slot] = values[slot];
    return map;
}

// Adds or replaces, and returns the key's slot.
uint32_t store(Heap& heap, Map* map, String* key, Value value);

void erase(Heap& heap, Map* map, String* key);

struct Array;
Array* keysOf(Heap& heap, const Map* map);

} // namespace ash
