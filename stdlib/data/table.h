// A table in a text: its columns, and which of its rows hold data.
#pragma once

#include "stdlib/data/layout.h"
#include "stdlib/data/row_stream.h"

namespace ash::data {

class Table {
public:
    Table(const TableText& text, const TableOptions& options, Purpose purpose);
    Table(const Table&) = delete;
    Table& operator=(const Table&) = delete;

    // Then it has no columns either.
    bool isEmpty() const { return width == 0; }

    bool fits(const Row& row) const {
        return row.filled == 0 || (row.cells.size() >= leastCells && row.filled <= width &&
                                   (purpose == Purpose::Records || row.firstFilled() >= margin));
    }

    bool isOmitted(const Row& row) const;

    // How many of the blank lines above the row are rows of missing values.
    size_t gapsAbove(const Row& row) const {
        return hasOneColumn ? (isSpaced ? 0 : row.blankLines) : options.missing ? row.blankRows : 0;
    }

    // The header, or else the first row of data.
    const Row& topRow() const { return layout.header.empty() ? layout.firstRows[0] : layout.header[0]; }
    size_t lineOf(const Row& rowOfHead) const { return lineAt(layout.head.lines, rowOfHead.line.data()); }

    // These are for errors: `the column "x"`, the column as an option takes it, and why a row does not fit.
    std::string describe(size_t column) const;
    std::string choiceOf(size_t column) const;
    std::string describeWidth(const Row& row) const;

    const TableText& text;
    const TableOptions& options;
    const Purpose purpose;
    std::string headBuffer;
    Layout layout;
    std::vector<std::string> names; // of all columns; a matrix may have none
    std::vector<size_t> chosen;     // the columns of a matrix
    size_t width = 0;
    size_t margin = 0; // the empty columns at the left of a sheet
    bool hasOneColumn = false;

private:
    void nameColumns();
    void chooseColumns();

    size_t leastCells = 0;
    bool isSpaced = false; // a blank line follows every row
};

// The rows below the header, less comments and those that the script omits. A blank line that stands for
// missing values is a row without cells.
class DataRows {
public:
    explicit DataRows(const Table& table)
        : table(table), stream(table.text, table.layout.start, table.layout.dialect) {}

    // Null at the end, or after as many as the script asks for. A fault is left in the row.
    const Row* next();

    // For a caller that reads a line by itself: the rest of the block, or nothing while rows are waiting.
    std::string_view ahead() const { return hasWaiting || left == 0 ? std::string_view() : stream.ahead(); }
    void passRow(const char* lineEnd) {
        stream.passLineEnd(lineEnd);
        --left;
    }

    // Of the latest row, or a place in it.
    size_t line() const { return stream.lineAt(row.line.data()) - (hasWaiting ? gaps + 1 : 0); }
    size_t offsetOf(const char* place) const { return stream.offsetOf(place); }
    Place placeOf(std::string_view cell) const { return {offsetOf(cell.data()), cell.size()}; }
    void requireSound() const {
        if (row.fault != Row::Fault::None && !hasWaiting)
            stream.requireSound(row);
    }

private:
    bool scan();
    const Row* atEnd();

    const Table& table;
    RowStream stream;
    Row row;
    const Row gap;
    size_t left = table.options.rows;
    size_t gaps = 0;
    bool hasWaiting = false; // `row` comes after the gaps
    bool hasEnded = false;
};

} // namespace ash::data
