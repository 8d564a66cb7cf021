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

inline bool sameText(const String* a, const String* b) {
    if (a == b)
        return true;
    if (a->length != b->length)
        return false;
    return a->length == 0 || (a->bytes[0] == b->bytes[0] && std::memcmp(a->bytes, b->bytes, a->length) == 0);
}

// The caller fills in its bytes.
String* newBlankString(Heap& heap, size_t length);
String* newString(Heap& heap, std::string_view text);
String* concatenate(Heap& heap, String* left, String* right);

} // namespace ash
