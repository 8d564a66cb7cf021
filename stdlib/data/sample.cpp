#include "stdlib/data/sample.h"

#include "stdlib/data/amount.h"
#include "stdlib/data/cell_text.h"
#include "stdlib/data/vocabulary.h"
#include "vm/text.h"
#include "vm/vm.h"

namespace ash::data {

bool isNumber(const Cell& cell) {
    return readAmount(cell.bare()).numeral.isNumber();
}

bool isValue(const Cell& cell) {
    return isNumber(cell) || kindOf(cell) == CellKind::Date;
}

bool isLabel(const Cell& cell) {
    return !isNumber(cell) && !marksMissing(cell.bare());
}

bool hasNumber(const Row& row) {
    return std::ranges::any_of(row.cells, isNumber);
}

size_t countFilled(const Row& row) {
    return std::ranges::count_if(row.cells, [](const Cell& cell) { return !cell.text.empty(); });
}

bool isProse(const Row& row) {
    return row.line.find(", ") != std::string_view::npos || row.line.find("; ") != std::string_view::npos;
}

bool isComment(const Row& row) {
    const std::string_view line = trimmed(row.line);
    return line.starts_with("# ") || line.starts_with("#\t") || line == "#" ||
           (line.size() > 1 && line[0] == '#' && line.find_first_not_of("#-=") == std::string_view::npos);
}

bool isPlainlyTitle(const Row& row) {
    if (isComment(row) || !row.hasOneCell())
        return isComment(row);
    const std::string_view text = row.cells[row.filled - 1].bare();
    return countWords(text) > 2 || text.ends_with(':') ||
           (countWords(text) == 2 && std::ranges::any_of(text, isDigit));
}

Cell Sample::below(size_t row, size_t column) const {
    return row + 1 < rows.size() && column < rows[row + 1].cells.size() ? rows[row + 1].cells[column]
                                                                        : Cell{};
}

bool Sample::isSetOff(size_t row) const {
    return rows[row].followsBlank() &&
           (row + 1 == rows.size() || rows[row + 1].blankLines < rows[row].blankLines);
}

size_t Sample::valuesUnder(size_t row) const {
    size_t most = 0;
    for (size_t column = 0; column < rows[row].filled; ++column) {
        const Cell& name = rows[row].cells[column];
        size_t count = 0;
        for (size_t i = row + 1; i < rows.size() && isLabel(name) && !isValue(name); ++i) {
            const Cell cell = below(i - 1, column);
            if (column < rows[i].cells.size() && (isValue(cell) || !isLabel(cell))) {
                count += isValue(cell);
                continue;
            }
            // What ends several of them, or comes after a blank line, is a footer or another table.
            count = count > 1 || rows[i].followsBlank() ? count : 0;
            break;
        }
        most = std::max(most, count);
    }
    return most;
}

void Sample::requireSound(size_t row) const {
    if (rows[row].fault != Row::Fault::None)
        throw Refusal{describe(rows[row].fault), lineAt(text, rows[row].faultPlace)};
}

void Sample::refuse(size_t row, std::string reason) const {
    requireSound(row);
    throw Refusal{std::move(reason), lineOf(row)};
}

void Sample::refuseWidth(size_t row, Purpose purpose) const {
    Advice fromHere = skipTo(row);
    if (purpose == Purpose::Records && std::ranges::any_of(rows[row].cells, isValue))
        fromHere.with("header", "no");
    const Row& above = rows[row - 1];
    refuse(row, "this row has " + counted(rows[row].filled, "cell") + " and the one above has " +
                    std::to_string(above.filled) + "; " +
                    (above.cells.size() == 1 ? R"(give {"separator": ""} if there is one column)"
                     : above.cells.size() >= rows[row].filled
                         ? "give " + skipTo(row - 1).text() + " if that one is the header"
                         : "put quotes around each cell that holds the separator") +
                    ", or " +
                    (above.cells.size() == 1 || above.cells.size() >= rows[row].filled ? "" : "give ") +
                    fromHere.text() + " if the table starts here");
}

void Sample::askForHeader(size_t row, const Cell& culprit) const {
    const Advice start = row > 0 || lineOf(row) > 1 ? skipTo(row) : Advice();
    refuse(row, std::string("the first row has the ") + (isNumber(culprit) ? "number " : "cell ") +
                    inQuotes(culprit.text) + ", so it may be a header or data; give " +
                    Advice(start).with("header", "yes").text() + " or " +
                    Advice(start).with("header", "no").text());
}

} // namespace ash::data
