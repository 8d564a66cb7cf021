// The first rows of a table, and the steps by which its layout is found from them.
#pragma once

#include "stdlib/data/advice.h"
#include "stdlib/data/layout.h"

namespace ash::data {

struct Sample {
    std::string_view text;
    Dialect dialect;
    std::vector<Row> rows{};
    size_t usualCells = 1; // in most rows that have a separator

    size_t lineOf(size_t row) const { return lineAt(text, rows[row].line.data()); }

    // What makes that row the first.
    Advice skipTo(size_t row) const { return Advice().with("skip", lineOf(row) - 1); }

    // The cell under that one, or an empty one.
    Cell below(size_t row, size_t column) const;

    // Whether blank lines set the row off from those above, as they do not where every row has one.
    bool isSetOff(size_t row) const;

    // The most numbers or dates in a column that has a word in this row, and no word among them.
    size_t valuesUnder(size_t row) const;

    void requireSound(size_t row) const;
    [[noreturn]] void refuse(size_t row, std::string reason) const;
    [[noreturn]] void refuseWidth(size_t row, Purpose purpose) const;
    [[noreturn]] void askForHeader(size_t row, const Cell& culprit) const;
};

Sample sampleWithBestSeparator(const Block& head, const char* start, const TableOptions& options,
                               Purpose purpose);

// The first row of the header, below any titles.
size_t findHeader(const Sample& sample, const TableOptions& options);

// The first row of a matrix's data, below any headings.
size_t findNumbers(const Sample& sample, const TableOptions& options);

// Whether a row with numbers in it is a header, as "country,2020,2021" is.
enum class Likelihood { Unlikely, Open, Likely, Certain };
Likelihood numbersAreNames(const Sample& sample, size_t row);

// A date above a date or a percentage above another, which a name would not be. Or null.
const Cell* cellLikeThatBelow(const Sample& sample, size_t row);

// One, unless the header has several levels as pandas writes them.
size_t countHeaderRows(const Sample& sample, size_t first);

std::vector<std::string> namesIn(std::span<const Row> header);
bool areDistinct(std::span<const std::string> names);

bool isNumber(const Cell& cell);
bool isValue(const Cell& cell); // a number or a date
bool isLabel(const Cell& cell); // neither a number nor a mark for a missing one
bool hasNumber(const Row& row);
size_t countFilled(const Row& row);
bool isProse(const Row& row);

// A sentence or a caption, and no column's name.
bool isPlainlyTitle(const Row& row);

} // namespace ash::data
