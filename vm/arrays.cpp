#include "vm/arrays.h"

#include "vm/limits.h"
#include "vm/memory_limit.h"

#include <algorithm>
#include <new>

namespace ash {

Array* newLargeArray(Heap& heap, size_t capacity) {
    if (capacity > kMaxArrayElements)
        passLimit(MemoryLimit::Array);
    auto* items = static_cast<Value*>(heap.allocateBuffer(capacity * sizeof(Value)));
    return new (heap.allocateCell(sizeof(Array))) Array{items, 0, static_cast<uint32_t>(capacity)};
}

void reserve(Heap& heap, Array* array, size_t capacity) {
    if (capacity <= array->capacity)
        return;
    if (capacity > kMaxArrayElements)
        passLimit(MemoryLimit::Array);
    capacity = std::min(std::max({capacity, size_t{array->capacity} * 2, size_t{8}}), kMaxArrayElements);
    if (array->capacity * sizeof(Value) > Heap::kLargestCell) {
        array->items = static_cast<Value*>(heap.resizeLarge(array->items, capacity * sizeof(Value)));
    } else {
        auto* items = static_cast<Value*>(heap.allocateBuffer(capacity * sizeof(Value)));
        std::copy_n(array->items, array->count, items);
        array->items = items;
    }
    array->capacity = static_cast<uint32_t>(capacity);
}

void append(Heap& heap, Array* array, std::span<const Value> elements) {
    reserve(heap, array, array->count + elements.size());
    std::copy(elements.begin(), elements.end(), array->items + array->count);
    array->count += static_cast<uint32_t>(elements.size());
}

} // namespace ash
