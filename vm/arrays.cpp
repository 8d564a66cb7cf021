#include "vm/arrays.h"

#include "vm/limits.h"
#include "vm/memory_limit.h"

#include <algorithm>
#include <cstring>
#include <new>

namespace ash {

namespace {

// Moves the start of the array within its buffer, but none of the elements.
void setFrontRoom(Array* array, size_t room) {
    const size_t before = array->frontRoom();
    array->items = array->items - before + room;
    array->capacity = static_cast<uint32_t>(array->capacity + before - room);
    array->shifted = room > 0 ? 1 : 0;
    if (room > 0)
        array->items[-1] = Value::fromBits(room);
}

void slideTo(Array* array, size_t room) {
    Value* buffer = array->items - array->frontRoom();
    const size_t places = array->frontRoom() + array->capacity;
    std::memmove(buffer + room, array->items, array->count * sizeof(Value));
    *array = {buffer, array->count, static_cast<uint32_t>(places)};
    setFrontRoom(array, room);
}

// With less to spare, the elements would have to slide again too soon.
size_t placesToSlideIn(size_t count) {
    return std::min(count + count / 2, kMaxArrayElements);
}

} // namespace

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
    if (array->shifted) {
        slideTo(array, 0);
        capacity = std::max(capacity, placesToSlideIn(array->count));
        if (capacity <= array->capacity)
            return;
    }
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

void insertAt(Heap& heap, Array* array, size_t position, Value value) {
    const size_t count = array->count;
    if (count <= kLongestInlineArray || position >= count / 2 || count == kMaxArrayElements) {
        push(heap, array, value);
        std::copy_backward(array->items + position, array->items + count, array->items + count + 1);
    } else {
        if (!array->shifted) {
            reserve(heap, array, placesToSlideIn(count));
            slideTo(array, (array->capacity - count + 1) / 2);
        }
        setFrontRoom(array, array->frontRoom() - 1);
        ++array->count;
        std::copy(array->items + 1, array->items + position + 1, array->items);
    }
    array->items[position] = value;
}

void removeAt(Array* array, size_t position) {
    if (array->count <= kLongestInlineArray || position >= array->count / 2) {
        std::copy(array->items + position + 1, array->items + array->count, array->items + position);
    } else {
        std::copy_backward(array->items, array->items + position, array->items + position + 1);
        setFrontRoom(array, array->frontRoom() + 1);
    }
    --array->count;
}

} // namespace ash
