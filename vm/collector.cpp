#include "vm/collector.h"

#include "vm/arrays.h"
#include "vm/key_walk.h"
#include "vm/program.h"
#include "vm/scan.h"

namespace ash {

[[gnu::always_inline]] inline void Collector::visit(const Map* map) {
    KeyTable* table = map->table;
    const size_t bytes = KeyTable::bytesFor(table->capacity, table->shared);
    // The records of a file share a table, whose keys need marking only once.
    if (bytes > Heap::kLargestCell || heap.markCell(table)) {
        heap.markBuffer(table, bytes);
        map->forEach([&](String* key, Value) { mark(Value(key)); });
    }
    mark({map->values, table->used});
}

inline void Collector::visit(Value value) {
    if (value.isArray()) {
        Array* array = value.array();
        if (!array->isInline()) {
            const size_t room = array->frontRoom();
            heap.markBuffer(array->items - room, (room + array->capacity) * sizeof(Value));
        } else if (const KeyWalk* walk = KeyWalk::behind(array)) {
            visit(&walk->map);
        }
        if (array->count <= kLongestInlineArray || array->items[0].isObject() ||
            holdsTypeFrom(Type::String, array->elements()))
            mark(array->elements());
    } else if (value.isMap()) {
        visit(value.map());
    } else if (value.isString()) {
        if (const TextBuffer* buffer = value.string()->buffer())
            heap.markBuffer(buffer, sizeof(TextBuffer) + buffer->capacity);
    } else {
        Prototype* prototype = value.function()->prototype;
        prototype->reached = true;
        mark({value.function()->captured(), prototype->captures});
    }
}

void Collector::finish() {
    while (!unvisited.empty() || !unscanned.empty()) {
        if (unvisited.empty()) {
            const std::span<const Value> rest = unscanned.back();
            unscanned.pop_back();
            mark(rest);
            continue;
        }
        const Value value = unvisited.back();
        unvisited.pop_back();
        visit(value);
    }
}

} // namespace ash
