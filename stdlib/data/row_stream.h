// The rows of a table, read a block at a time. A row is valid until the next is asked for.
#pragma once

#include "stdlib/data/rows.h"
#include "stdlib/data/table_text.h"

namespace ash::data {

class RowStream {
public:
    RowStream(const TableText& text, size_t offset, Dialect dialect)
        : text(text), dialect(dialect), block(text.blockAt(offset, 0, buffer)),
          scanner(block.lines, block.lines.data(), dialect) {}
    RowStream(const RowStream&) = delete;
    RowStream& operator=(const RowStream&) = delete;

    // As RowScanner's.
    bool scan(Row& row);

    void requireSound(const Row& row) const;

    // For a caller that reads a line by itself: the rest of the block, which may be empty.
    std::string_view ahead() const { return {scanner.position(), block.end()}; }
    void passLineEnd(const char* place) { scanner.passLineEnd(place); }

    // Of a place in the latest row.
    size_t offsetOf(const char* place) const { return block.offsetOf(place); }
    size_t lineAt(const char* place) const { return text.lineAt(offsetOf(place)); }

private:
    const TableText& text;
    Dialect dialect;
    std::string buffer;
    Block block;
    RowScanner scanner;
};

} // namespace ash::data
