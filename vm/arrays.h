// Growable arrays. A small one starts with its elements right behind it, in the same cell.
//
// A long one may have room before its first element too, so that both ends shrink and grow in amortised
// constant time. It is then `shifted`, and the word before that element says by how many places.
#pragma once

#include "vm/heap.h"
#include "vm/value.h"

#include <span>

namespace ash {

struct Array {
    Value* items;
    uint32_t count;
    uint32_t capacity : 31; // from `items` on
    uint32_t shifted : 1 = 0;

    std::span<Value> elements() const { return {items, count}; }

    size_t frontRoom() const { return shifted ? items[-1].bits() : 0; }

    // A separate buffer cannot be mistaken for this: it never shares a size class with a bare Array.
    bool isInline() const { return items == reinterpret_cast<const Value*>(this + 1); }
};

static_assert(sizeof(Array) == 16);

constexpr size_t kLongestInlineArray = 16;

// An empty array is about to be pushed to; an odd one has a spare place in its cell anyway.
constexpr size_t inlineCapacityFor(size_t count) {
    return count == 0 ? 4 : (count + 1) & ~size_t{1};
}

Array* newLargeArray(Heap& heap, size_t capacity);

// Empty, with room for `capacity` elements.
inline Array* newArray(Heap& heap, size_t capacity) {
    if (capacity > kLongestInlineArray)
        return newLargeArray(heap, capacity);
    capacity = inlineCapacityFor(capacity);
    auto* array = static_cast<Array*>(heap.allocateCell(sizeof(Array) + capacity * sizeof(Value)));
    *array = {reinterpret_cast<Value*>(array + 1), 0, static_cast<uint32_t>(capacity)};
    return array;
}

inline Array* newArray(Heap& heap, std::span<const Value> elements) {
    Array* array = newArray(heap, elements.size());
    for (size_t i = 0; i < elements.size(); ++i)
        array->items[i] = elements[i];
    array->count = static_cast<uint32_t>(elements.size());
    return array;
}

// Makes room for at least `capacity` elements, which may move them.
void reserve(Heap& heap, Array* array, size_t capacity);

// The elements may not be the array's own.
void append(Heap& heap, Array* array, std::span<const Value> elements);

// Each moves the elements on the shorter side of the position.
void insertAt(Heap& heap, Array* array, size_t position, Value value);
void removeAt(Array* array, size_t position);

inline void push(Heap& heap, Array* array, Value value) {
    if (array->count == array->capacity) [[unlikely]]
        reserve(heap, array, size_t{array->count} + 1);
    array->items[array->count++] = value;
}

} // namespace ash
