#include "stdlib/data/row_watch.h"

#include "stdlib/data/cell_text.h"
#include "stdlib/data/sample.h"

namespace ash::data {

namespace {

bool isDash(std::string_view text) {
    return text == "-" || text == "--" || text == "–" || text == "—";
}

} // namespace

bool invitesDoubt(std::string_view firstCell, bool isAlone) {
    return isDash(firstCell) || readLabel(trimmed(firstCell), isAlone) != Label::Ordinary;
}

RowWatch::RowWatch(const Table& table) : table(table) {
    std::string scratch;
    size_t values = 0;
    for (const Row& row : table.layout.firstRows) {
        if (row.filled == 0)
            continue;
        const size_t first = row.firstFilled();
        const Cell& cell = row.cells[first];
        const std::string_view name =
            first < table.names.size() ? std::string_view(table.names[first]) : std::string_view();
        if (stressTells && first == table.margin && isStressed(cell))
            stressTells = contentsOf(cell, scratch) == name ||
                          invitesDoubt(contentsOf(cell, scratch), true) || cell.text.starts_with('\'');
        labelsAreProse |= !row.hasOneCell() && readLabel(cell.bare(), true) == Label::Note &&
                          readLabel(cell.bare(), false) != Label::Note;
        values += first == table.margin && isValue(cell);
    }
    // The survey would dispute a word among them, but a matrix is surveyed only if something is amiss.
    labelsAreValues = !table.options.columns.empty() && values > 0;
}

bool RowWatch::isStressed(const Cell& cell) const {
    // The text lies in its line, between its quotes. A line that ends the file ends its buffer, a string.
    return cell.isQuoted && (!needsQuotes(cell.text, table.layout.dialect.separator) ||
                             cell.text.data()[cell.text.size() + 1] == ' ');
}

// After a title or a blank line, its first name is enough: the years after it may be others.
bool RowWatch::repeatsHeader(const Row& row, size_t first) const {
    if (table.layout.header.empty())
        return false;
    const Row& header = table.topRow();
    if (first >= header.filled || row.cells[first].text != header.cells[first].text ||
        first != header.firstFilled())
        return false;
    if (lastWasTitle || (row.followsBlank() && !lastFollowedBlank))
        return true;
    return row.filled == header.filled && (!table.hasOneColumn || row.followsBlank()) &&
           std::ranges::equal(std::span(row.cells).first(row.filled),
                              std::span(header.cells).first(row.filled), {}, &Cell::text, &Cell::text);
}

RowWatch::Sign RowWatch::signOf(const Row& row) const {
    const size_t first = row.firstFilled();
    if (repeatsHeader(row, first))
        return Sign::Header;
    const std::string_view text = row.cells[first].bare();
    // Under the header, a dash also says that a column has no unit.
    if (rows == 0 && !table.hasOneColumn && !table.layout.header.empty() && !table.options.missing &&
        std::ranges::all_of(row.cells,
                            [](const Cell& cell) { return cell.text.empty() || isDash(cell.text); }))
        return Sign::Units;
    const bool isSetOff = row.followsBlank() && !lastFollowedBlank && rows > 0;
    const bool isAlone = first + 1 == row.filled && (!table.hasOneColumn || isSetOff);
    const bool isPlain =
        text.empty() || text[0] == '\'' || ((isDigit(text[0]) || text[0] == '-') && isDigit(text.back()));
    switch (isPlain ? Label::Ordinary
                    : readLabel(text, isAlone && !labelsAreProse && first <= table.margin)) {
    case Label::Total: return Sign::Total;
    case Label::Subtotal: return Sign::Subtotal;
    case Label::MayBeSum: return Sign::MayBeSum;
    case Label::MayBeMean: return Sign::MayBeMean;
    case Label::Note: return Sign::Note;
    case Label::Ordinary: break;
    }
    if (isAlone && isSetOff && !table.hasOneColumn && first <= table.margin && kindOf(text) == CellKind::Word)
        return Sign::Title;
    return first > table.margin && rowsWithoutLabel == 0 && rows >= kFewestRowsOfSum ? Sign::NoLabel
                                                                                     : Sign::None;
}

RowWatch::Sign RowWatch::look(const Row& row) {
    if (row.filled == 0)
        return Sign::None;
    const size_t first = row.firstFilled();
    Sign sign = signOf(row);
    if (sign != Sign::None && stressTells && isStressed(row.cells[first]))
        sign = Sign::None;
    doubts |= (sign != Sign::None && sign != Sign::NoLabel) ||
              (labelsAreValues && first == table.margin && !isDigit(row.cells[first].text[0]) &&
               kindOf(row.cells[first]) == CellKind::Word);
    lastLacksLabel = sign == Sign::NoLabel;
    lastFollowedBlank = row.followsBlank();
    lastWasTitle = sign == Sign::Title;
    rowsWithoutLabel += first > table.margin;
    ++rows;
    return sign;
}

} // namespace ash::data
