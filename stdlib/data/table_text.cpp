#include "stdlib/data/table_text.h"

#include "stdlib/utf8.h"
#include "vm/text.h"
#include "vm/vm.h"

#include <algorithm>

namespace ash::data {

TableText::TableText(Source bytes, const std::string& encoding)
    : source(std::move(bytes)), end(source.size()) {
    if (const char* why = whyNotText(copy(0, std::min(size(), kLongestSignature))))
        throw Refusal{why};
    if ((!encoding.empty() && encoding != kUtf8) || !isPlainUtf8()) {
        std::string& whole = source.whole();
        whole = decodeText(whole, encoding);
        end = whole.size();
    }
    start = size() >= kUtf8Mark.size() && copy(0, kUtf8Mark.size()) == kUtf8Mark ? kUtf8Mark.size() : 0;
    end -= size() > 0 && copy(size() - 1, 1)[0] == kDosEnd;
}

bool TableText::isPlainUtf8() const {
    constexpr size_t kLongestCharacter = 4;
    std::string buffer;
    for (size_t offset = 0; offset < end;) {
        const size_t count = std::min(std::max(source.blockBytes(), kLongestCharacter), end - offset);
        const std::string_view bytes = source.read(offset, count, buffer);
        // If the block's end cut a character, the next block starts with it.
        const size_t sound = endOfUtf8(bytes);
        if (sound == 0 || bytes.find('\0') != std::string_view::npos)
            return false;
        offset += sound;
    }
    return true;
}

Block TableText::blockAt(size_t offset, size_t longerThan, std::string& buffer) const {
    for (size_t count = std::max(source.blockBytes(), 2 * longerThan);; count *= 2) {
        if (count >= size() - offset)
            return {source.read(start + offset, size() - offset, buffer), offset, true};
        const std::string_view bytes = source.read(start + offset, count, buffer);
        // CRs at the very end may be the start of a longer line end.
        const size_t lineEnd = bytes.substr(0, bytes.find_last_not_of('\r') + 1).find_last_of("\r\n");
        if (lineEnd != std::string_view::npos && lineEnd >= longerThan)
            return {bytes.substr(0, lineEnd + 1), offset, false};
    }
}

std::string TableText::copy(size_t offset, size_t count) const {
    std::string buffer;
    source.read(start + offset, count, buffer);
    return buffer;
}

std::string TableText::quote(Place place) const {
    return inQuotes(copy(place.offset, place.length));
}

std::string TableText::cite(Place place) const {
    return quote(place) + " on line " + std::to_string(lineAt(place.offset));
}

size_t TableText::lineAt(size_t offset) const {
    std::string buffer;
    size_t line = 1;
    for (size_t at = 0; at < offset;) {
        const std::string_view lines = blockAt(at, 0, buffer).lines;
        line += data::lineAt(lines, lines.data() + std::min(offset - at, lines.size())) - 1;
        at += lines.size();
    }
    return line;
}

} // namespace ash::data
