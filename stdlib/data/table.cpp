#include "stdlib/data/table.h"

#include "stdlib/data/advice.h"
#include "stdlib/data/cell_text.h"
#include "stdlib/data/vocabulary.h"
#include "vm/text.h"
#include "vm/vm.h"

#include <numeric>
#include <utility>

namespace ash::data {

namespace {

// With fewer, the blank lines between rows are as likely to be missing values.
constexpr size_t kFewestSpacedRows = 3;

} // namespace

Table::Table(const TableText& text, const TableOptions& options, Purpose purpose)
    : text(text), options(options), purpose(purpose), layout(findLayout(text, headBuffer, options, purpose)) {
    std::vector<Row>& rows = layout.firstRows;
    const size_t first = layout.header.empty();
    isSpaced = rows.size() >= first + kFewestSpacedRows &&
               std::all_of(&rows[first], rows.data() + rows.size(), std::mem_fn(&Row::followsBlank));
    std::erase_if(rows, [&](const Row& row) {
        return (purpose == Purpose::Matrix && isComment(row)) || isOmitted(row);
    });
    rows.resize(std::min(rows.size(), options.rows));
    if (purpose == Purpose::Matrix && !rows.empty())
        chooseColumns();
    else if (purpose == Purpose::Records && !(rows.empty() && layout.header.empty()))
        nameColumns();
}

void Table::nameColumns() {
    const Row& top = topRow();
    if (!options.names.empty() &&
        (options.names.size() < top.filled || (options.names.size() > top.cells.size() && !options.ragged)))
        throw Refusal{"there are " + counted(top.cells.size(), "cell") + R"(, but "names" has )" +
                          counted(options.names.size(), "name"),
                      lineOf(top)};
    names = options.names.empty() ? layout.names : options.names;
    width = options.names.empty() ? top.cells.size() : names.size();
    names.resize(width);
    for (size_t i = 0; i < width && options.names.empty(); ++i)
        if (names[i].empty() && (layout.header.empty() || top.cells[i].text.empty()))
            names[i] = "column" + std::to_string(i + 1);
    leastCells = options.ragged ? 0 : top.filled;
    margin = top.filled > 0 ? top.firstFilled() : width - 1;
    size_t end = top.filled;
    for (const Row& row : layout.firstRows) {
        margin = row.filled > 0 ? std::min(margin, row.firstFilled()) : margin;
        end = std::max(end, std::min(row.filled, width));
    }
    hasOneColumn = end <= margin + 1 && options.names.size() <= 1;
}

void Table::chooseColumns() {
    const size_t cells = layout.firstRows[0].cells.size();
    margin = cells;
    const auto measure = [&](const Row& row) {
        margin = row.filled > 0 ? std::min(margin, row.firstFilled()) : margin;
        width = std::max(width, std::min(row.filled, cells));
    };
    std::ranges::for_each(layout.firstRows, measure);
    if (!layout.header.empty() && !isComment(topRow()) &&
        (topRow().cells.size() == cells || !options.columns.empty())) {
        measure(topRow());
        names = layout.names;
    }
    if (width <= margin) {
        margin = 0;
        width = cells;
    }
    hasOneColumn = width == margin + 1;
    for (const ColumnChoice& choice : options.columns) {
        chosen.push_back(positionOf(choice, names, cells));
        if (chosen.back() >= cells)
            throw Refusal{describe(chosen.back()) + " is beyond the " + counted(cells, "cell") +
                              " of this row",
                          lineOf(layout.firstRows[0])};
        width = std::max(width, chosen.back() + 1);
        margin = std::min(margin, chosen.back());
    }
    if (chosen.empty()) {
        chosen.resize(width - margin);
        std::iota(chosen.begin(), chosen.end(), margin);
    }
    leastCells = width;
}

bool Table::isOmitted(const Row& row) const {
    std::string scratch;
    return options.omit && row.filled > 0 &&
           isAmong(contentsOf(row.cells[row.firstFilled()], scratch), *options.omit);
}

std::string Table::describe(size_t column) const {
    return column < names.size() && !names[column].empty()
               ? "the column " + inQuotes(names[column])
               : "the column at position " + std::to_string(column);
}

std::string Table::choiceOf(size_t column) const {
    const bool hasName = column < names.size() && !names[column].empty() &&
                         inQuotes(names[column]) == literal(names[column]) &&
                         std::ranges::count(names, names[column]) == 1;
    // A matrix finds its header in another way once a column is chosen by name.
    return hasName && purpose == Purpose::Records ? literal(names[column]) : std::to_string(column);
}

std::string Table::describeWidth(const Row& row) const {
    if (purpose == Purpose::Matrix)
        return "this row has " + counted(std::min(row.cells.size(), std::max(row.filled, width)), "cell") +
               ", but the first rows, from line " + std::to_string(lineOf(layout.firstRows[0])) + ", have " +
               std::to_string(width - margin);
    const bool isShort = row.cells.size() < leastCells;
    return "this row has " + counted(isShort ? row.cells.size() : row.filled, "cell") + ", but line " +
           std::to_string(lineOf(topRow())) + " has " + std::to_string(isShort ? leastCells : width);
}

bool DataRows::scan() {
    for (bool isFirst = true;; isFirst = false) {
        throwIfInterrupted();
        if (!stream.scan(row))
            return false;
        const bool isNote =
            table.purpose == Purpose::Matrix && row.cells[0].text.starts_with('#') && isComment(row);
        if (isNote || (table.options.omit && table.isOmitted(row)))
            continue;
        // Blank lines around what is left out only set it off.
        gaps = isFirst ? table.gapsAbove(row) : 0;
        return true;
    }
}

// Spreadsheets pad a table with blank rows at its end, so there they have two readings.
const Row* DataRows::atEnd() {
    if (!std::exchange(hasEnded, true) && table.options.missing && !table.hasOneColumn && row.blankRows > 0) {
        const size_t count = table.options.rows - left;
        if (left > row.blankRows)
            throw Refusal{"the file ends with " + counted(row.blankRows, "row") + " of empty cells; give " +
                              Advice().with("rows", count).text() +
                              " to leave out what is only padding, or " +
                              Advice().with("rows", count + row.blankRows).text() + " for missing values",
                          table.text.lineAt(table.text.size() - 1)};
        gaps = left;
    }
    if (gaps == 0)
        return nullptr;
    --left;
    --gaps;
    return &gap;
}

const Row* DataRows::next() {
    if (left == 0)
        return nullptr;
    if (!hasWaiting && (hasEnded || !scan()))
        return atEnd();
    --left;
    hasWaiting = gaps > 0;
    gaps -= hasWaiting;
    return hasWaiting ? &gap : &row;
}

} // namespace ash::data
