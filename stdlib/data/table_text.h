// A table's text in UTF-8, handed out in blocks of whole lines. Text that has to be converted is held whole.
#pragma once

#include "stdlib/data/encoding.h"
#include "stdlib/data/source.h"

namespace ash::data {

// Where a cell stands in the text, so that an error can show it.
struct Place {
    size_t offset = 0;
    size_t length = 0;

    explicit operator bool() const { return length > 0; }

    // Keeps the earlier of the two.
    void note(Place other) {
        if (!*this || (other && other.offset < offset))
            *this = other;
    }
};

struct Block {
    std::string_view lines;
    size_t offset = 0; // in the text
    bool isLast = false;

    const char* end() const { return lines.data() + lines.size(); }
    size_t offsetOf(const char* place) const { return offset + (place - lines.data()); }
};

class TableText {
public:
    // Goes over all the bytes, so a fault of encoding anywhere is refused before any other. An empty
    // encoding is detected.
    TableText(Source bytes, const std::string& encoding);

    size_t size() const { return end - start; }

    // The last block, or one of more than `longerThan` bytes. It lies in the buffer.
    Block blockAt(size_t offset, size_t longerThan, std::string& buffer) const;

    std::string copy(size_t offset, size_t count) const;

    // Reads the text again up to there, so it is for errors.
    size_t lineAt(size_t offset) const;

    // For errors too: the cell in quotes, and that with "on line 3".
    std::string quote(Place place) const;
    std::string cite(Place place) const;

private:
    bool isPlainUtf8() const;

    Source source;
    size_t start = 0;
    size_t end;
};

} // namespace ash::data
