// Immutable byte strings. A short one holds its bytes itself. A long one is a prefix of a shared buffer, and
// joining appends in place when the left side ends where the buffer's used part does. So `s = s + piece` in
// a loop is linear overall, and every string is still flat. No string ends in a NUL.
#pragma once

#include "vm/heap.h"

#include <cstring>
#include <string_view>

namespace ash {

struct TextBuffer {
    uint32_t used;
    uint32_t capacity;
};

struct String {
    static constexpr size_t kLongestInline = 240;

    char* bytes;
    uint32_t length;
    uint32_t knownHash; // 0 until it is needed

    std::string_view view() const { return {bytes, length}; }
    TextBuffer* buffer() const {
        return length > kLongestInline ? reinterpret_cast<TextBuffer*>(bytes) - 1 : nullptr;
    }
    uint32_t hash() { return knownHash != 0 ? knownHash : computeHash(); }
    uint32_t computeHash();
};

template <typename Word>
Word loadBytes(const char* bytes) {
    Word word;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

inline bool sameText(const String* a, const String* b) {
    if (a == b)
        return true;
    const size_t length = a->length;
    if (length != b->length)
        return false;
    if (length == 0 || length > 16)
        return std::memcmp(a->bytes, b->bytes, length) == 0;
    // The cell of a short string has 16 bytes of room, whatever lies past its end.
    const __uint128_t difference = loadBytes<__uint128_t>(a->bytes) ^ loadBytes<__uint128_t>(b->bytes);
    static_assert(std::endian::native == std::endian::little);
    return difference << (128 - 8 * length) == 0;
}

// The caller fills in its bytes.
String* newBlankString(Heap& heap, size_t length);
String* newString(Heap& heap, std::string_view text);
String* concatenate(Heap& heap, String* left, String* right);

} // namespace ash
