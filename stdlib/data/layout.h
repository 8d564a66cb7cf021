// Guesses how a table lies in its text, from the first rows: the separator, the titles and the header.
// Where two readings are both likely it throws a Refusal that names the option which settles it.
#pragma once

#include "stdlib/data/rows.h"
#include "stdlib/data/table_text.h"

#include <optional>
#include <span>

namespace ash::data {

// By its name in the header, or by its position from 0.
struct ColumnChoice {
    std::optional<std::string> name;
    size_t position = 0;
};

// What is left out is guessed. docs/data.md explains each.
struct TableOptions {
    std::string encoding;
    std::optional<char> separator;
    std::optional<char> decimal;
    std::optional<size_t> skip;
    std::optional<bool> header;
    size_t rows = SIZE_MAX;
    bool quotes = true;

    // For records.
    std::vector<std::string> names;
    std::vector<ColumnChoice> text;
    std::vector<ColumnChoice> numbers;
    bool allText = false;
    bool ragged = false;

    // For a matrix.
    std::vector<ColumnChoice> columns;
    std::optional<double> missing;
    bool round = false;
};

enum class Purpose { Records, Matrix };

struct Layout {
    Block head; // the start of the text, in which these rows lie
    Dialect dialect;
    std::optional<Row> header;
    std::vector<Row> firstRows; // of the data
    size_t start;               // of the data, in the text
};

// The head lies in the buffer.
Layout findLayout(const TableText& text, std::string& buffer, const TableOptions& options, Purpose purpose);

// From the text's first block. Throws a ShortHead if a longer one might give another answer.
Layout layoutIn(const Block& head, const TableOptions& options, Purpose purpose);
struct ShortHead {};

// The parts of that.

struct Sample {
    Dialect dialect;
    std::vector<Row> rows;
    size_t usualCells = 1; // in most rows that have a separator
};

Sample sampleWithBestSeparator(const Block& head, const char* start, const TableOptions& options,
                               Purpose purpose);

// Text that is neither a number nor a mark for a missing one.
bool isLabel(const Cell& cell);
bool hasNumber(const Row& row);

// A line such as "# made by ...", which "#N/A" and a column named "#" are not.
bool isComment(const Row& row);

// Throws a Refusal for a column that is not there.
size_t positionOf(const ColumnChoice& choice, std::span<const std::string> names, size_t width);

} // namespace ash::data
