#pragma once

#include <string>
#include <string_view>

namespace ash {

struct Character {
    char32_t code;
    size_t length; // 0 if the bytes are not UTF-8
};

// The text may not be empty.
Character firstCharacter(std::string_view text);

// The offset of the first byte that is not UTF-8, or the text's size.
size_t endOfUtf8(std::string_view text);

// A byte that is not UTF-8 counts as one.
size_t countCharacters(std::string_view text);
std::string_view firstCharacters(std::string_view text, size_t count);

void appendUtf8(std::string& text, char32_t code);

inline bool isSurrogate(char32_t unit) {
    return unit >= 0xD800 && unit <= 0xDFFF;
}

// The character that two UTF-16 units stand for, or 0 if they are no pair.
inline char32_t joinSurrogates(char32_t high, char32_t low) {
    return high >> 10 == 0x36 && low >> 10 == 0x37 ? 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF)) : 0;
}

} // namespace ash
