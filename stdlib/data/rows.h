// Splits separated text into rows and cells. It copies nothing, and knows nothing of what they mean.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ash::data {

// Two separators that are not a byte between cells.
constexpr char kAnySpace = ' '; // a run of spaces and tabs
constexpr char kOneColumn = '\n';

struct Cell {
    std::string_view text; // without the space or the quotes around it; inner quotes are still doubled
    bool isQuoted = false;

    // Without space inside its quotes either.
    std::string_view bare() const;
};

std::string_view trimmed(std::string_view text);

inline std::string_view Cell::bare() const {
    return isQuoted ? trimmed(text) : text;
}

struct Row {
    enum class Fault { None, OpenQuote, TextAfterQuote, TooWide };

    std::vector<Cell> cells;
    std::string_view line; // all of it, without its end
    size_t filled = 0;     // cells up to the last that is not empty
    size_t blankLines = 0; // just above it
    size_t blankRows = 0;  // those of them that have a separator
    Fault fault = Fault::None;
    const char* faultPlace = nullptr;

    bool followsBlank() const { return blankLines > 0; }

    // The position of the first cell that is not empty, if there is one.
    size_t firstFilled() const {
        size_t position = 0;
        while (position < filled && cells[position].text.empty())
            ++position;
        return position;
    }

    bool hasOneCell() const { return firstFilled() + 1 == filled; }
};

struct Dialect {
    char separator = ',';
    bool hasQuotes = true;
};

class RowScanner {
public:
    RowScanner(std::string_view text, const char* start, Dialect dialect)
        : at(start), end(text.data() + text.size()), dialect(dialect) {}

    // Passes over blank rows, and is false at the end, where it still counts them. A fault is left in the
    // row.
    bool scan(Row& row);

    const char* position() const { return at; }

    // Whether a quote was not closed, which it may be if the text goes on.
    bool metOpenQuote() const { return hasOpenQuote; }

    // Goes on after the line that ends there, which the caller has read by itself.
    void passLineEnd(const char* place);

private:
    void scanLine(Row& row);
    Cell scanQuoted(Row& row);
    const char* endOfCell(const char* from) const;
    void skipSpace();

    const char* at;
    const char* end;
    Dialect dialect;
    bool hasOpenQuote = false;
};

std::string describe(Row::Fault fault);

} // namespace ash::data
