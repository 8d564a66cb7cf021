#include "stdlib/data/row_stream.h"

#include "vm/vm.h"

namespace ash::data {

bool RowStream::scan(Row& row) {
    for (size_t blankLines = 0, blankRows = 0;;) {
        const bool found = scanner.scan(row);
        blankLines = row.blankLines += blankLines;
        blankRows = row.blankRows += blankRows;
        if (block.isLast || (found && !scanner.metOpenQuote()))
            return found;
        // Only a quoted cell can reach past a block. Its row is then read again, from a longer one.
        const char* const from = found ? row.line.data() : block.end();
        block = text.blockAt(offsetOf(from), block.end() - from, buffer);
        scanner = RowScanner(block.lines, block.lines.data(), dialect);
    }
}

void RowStream::requireSound(const Row& row) const {
    if (row.fault != Row::Fault::None)
        throw Refusal{describe(row.fault), lineAt(row.faultPlace)};
}

} // namespace ash::data
