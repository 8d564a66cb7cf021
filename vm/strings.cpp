#include "vm/strings.h"

#include "vm/limits.h"
#include "vm/memory_limit.h"

#include <algorithm>
#include <new>

namespace ash {

namespace {

uint64_t mix(uint64_t word) {
    const __uint128_t product = __uint128_t{word} * 0x9E3779B97F4A7C15;
    return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

String* stringInBuffer(Heap& heap, char* bytes, size_t length) {
    return new (heap.allocateCell(sizeof(String))) String{bytes, static_cast<uint32_t>(length), 0};
}

String* newLongString(Heap& heap, size_t length, size_t capacity) {
    if (length > kMaxStringBytes)
        passLimit(MemoryLimit::String);
    capacity = std::min(capacity, kMaxStringBytes);
    auto* buffer = new (heap.allocateBuffer(sizeof(TextBuffer) + capacity))
        TextBuffer{static_cast<uint32_t>(length), static_cast<uint32_t>(capacity)};
    return stringInBuffer(heap, reinterpret_cast<char*>(buffer + 1), length);
}

} // namespace

uint32_t String::computeHash() {
    uint64_t state = mix(length + 0x243F6A8885A308D3);
    if (length > 16) {
        for (size_t offset = 0; offset + 8 < length; offset += 8)
            state = mix(state ^ loadBytes<uint64_t>(bytes + offset));
        state ^= loadBytes<uint64_t>(bytes + length - 8);
    } else if (length > 0) {
        // As in sameText, with no branch on the length.
        const __uint128_t text = loadBytes<__uint128_t>(bytes) << (128 - 8 * length);
        state = mix(state ^ static_cast<uint64_t>(text)) ^ static_cast<uint64_t>(text >> 64);
    }
    knownHash = std::max(static_cast<uint32_t>(mix(mix(state))), 1U);
    return knownHash;
}

String* newBlankString(Heap& heap, size_t length) {
    if (length > String::kLongestInline)
        return newLongString(heap, length, length);
    auto* string = static_cast<String*>(heap.allocateCell(sizeof(String) + length));
    *string = {reinterpret_cast<char*>(string + 1), static_cast<uint32_t>(length), 0};
    return string;
}

String* newString(Heap& heap, std::string_view text) {
    String* string = newBlankString(heap, text.size());
    text.copy(string->bytes, text.size());
    return string;
}

String* concatenate(Heap& heap, String* left, String* right) {
    if (right->length == 0)
        return left;
    if (left->length == 0)
        return right;
    const size_t length = size_t{left->length} + right->length;
    TextBuffer* buffer = left->buffer();
    String* joined = nullptr;
    if (buffer && buffer->used == left->length && length <= buffer->capacity) {
        joined = stringInBuffer(heap, left->bytes, length);
        buffer->used = joined->length;
    } else if (length <= 16) {
        // One store, which a hash or a comparison can read back at once; two small ones would stall it.
        const size_t spare = 128 - 8 * left->length;
        const __uint128_t text = loadBytes<__uint128_t>(left->bytes) << spare >> spare |
                                 loadBytes<__uint128_t>(right->bytes) << 8 * left->length;
        joined = newBlankString(heap, length);
        std::memcpy(joined->bytes, &text, sizeof text);
        return joined;
    } else {
        // A long left side is probably being built up.
        joined = buffer ? newLongString(heap, length, length + length / 2) : newBlankString(heap, length);
        std::memcpy(joined->bytes, left->bytes, left->length);
    }
    std::memcpy(joined->bytes + left->length, right->bytes, right->length);
    return joined;
}

} // namespace ash
