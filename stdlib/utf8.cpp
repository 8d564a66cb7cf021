#include "stdlib/utf8.h"

#include "vm/strings.h"

#include <algorithm>

namespace ash {

Character firstCharacter(std::string_view text) {
    const auto lead = static_cast<uint8_t>(text[0]);
    if (lead < 0x80)
        return {lead, 1};
    const size_t length = std::countl_one(lead);
    if (length < 2 || length > 4 || length > text.size())
        return {};
    char32_t code = lead & (0x7F >> length);
    for (size_t i = 1; i < length; ++i) {
        if ((text[i] & 0xC0) != 0x80)
            return {};
        code = code << 6 | (text[i] & 0x3F);
    }
    constexpr char32_t kLeastOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
    if (code < kLeastOfLength[length] || code > 0x10FFFF || isSurrogate(code))
        return {};
    return {code, length};
}

size_t endOfUtf8(std::string_view text) {
    size_t at = 0;
    while (at < text.size()) {
        if (text.size() - at >= 8 && (loadBytes<uint64_t>(&text[at]) & 0x8080808080808080) == 0) {
            at += 8;
            continue;
        }
        const size_t length = firstCharacter(text.substr(at)).length;
        if (length == 0)
            break;
        at += length;
    }
    return at;
}

size_t countCharacters(std::string_view text) {
    size_t count = 0;
    for (; !text.empty(); ++count)
        text.remove_prefix(std::max<size_t>(firstCharacter(text).length, 1));
    return count;
}

std::string_view firstCharacters(std::string_view text, size_t count) {
    size_t end = 0;
    for (; end < text.size() && count > 0; --count)
        end += std::max<size_t>(firstCharacter(text.substr(end)).length, 1);
    return text.substr(0, end);
}

void appendUtf8(std::string& text, char32_t code) {
    if (code < 0x80) {
        text += static_cast<char>(code);
        return;
    }
    int following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text += static_cast<char>(0xFF80 >> following | code >> 6 * following);
    while (following-- > 0)
        text += static_cast<char>(0x80 | (code >> 6 * following & 0x3F));
}

} // namespace ash
