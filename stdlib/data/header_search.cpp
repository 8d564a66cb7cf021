// Finds the header below the titles.
#include "stdlib/data/amount.h"
#include "stdlib/data/cell_text.h"
#include "stdlib/data/sample.h"
#include "stdlib/data/vocabulary.h"

namespace ash::data {

namespace {

// A date, a mistyped number or a missing one.
bool isLikeData(const Cell& cell) {
    const std::string_view text = cell.bare();
    const size_t first = text.find_first_not_of("+-.$");
    return !text.empty() && (marksMissing(text) || (first != text.npos && isDigit(text[first])));
}

class HeaderSearch {
public:
    explicit HeaderSearch(const Sample& sample) : sample(sample), rows(sample.rows) {
        for (const Row& row : rows)
            width = std::max(width, row.cells.size() == sample.usualCells ? row.filled : 0);
    }

    size_t belowTitles() const {
        const size_t header = belowWideTitles(belowNarrowTitles());
        refuseTableAbove(header);
        return header;
    }

private:
    bool isSureHeader(size_t i) const {
        return hasNumber(rows[i]) ? numbersAreNames(sample, i) >= Likelihood::Likely
                                  : sample.valuesUnder(i) > 0;
    }

    // Right above rows of text, one word may be a title or the only name of a header. A file of one column
    // would have its commas and tabs in quotes, so above those only a name in small letters is doubted.
    bool mayBeHeader(const Row& title) const {
        const bool isUsualSeparator = sample.dialect.separator == ',' || sample.dialect.separator == '\t';
        const bool isName = std::ranges::none_of(
            title.line, [](char byte) { return byte == ' ' || (byte >= 'A' && byte <= 'Z'); });
        return !isPlainlyTitle(title) && !isPlainlyTitle(rows[0]) &&
               (title.cells.size() > 1 || !isUsualSeparator || isName);
    }

    size_t belowNarrowTitles() const {
        const size_t wide =
            std::ranges::find_if(rows, [&](const Row& row) { return row.filled >= width; }) - rows.begin();
        if (wide == 0 || isSureHeader(wide))
            return wide;
        // A header may leave its last column without a name.
        for (size_t i = 0; i < wide && hasNumber(rows[wide]); ++i)
            if (rows[i].cells.size() == sample.usualCells && countFilled(rows[i]) > 1 && !hasNumber(rows[i]))
                return i;
        const Row& above = rows[wide - 1];
        const bool isTitle =
            isComment(above) || (countFilled(above) == 1 ? !mayBeHeader(above) : isProse(above));
        if (!sample.isSetOff(wide) &&
            (!isTitle || wide + 1 == rows.size() || (isProse(rows[wide]) && !isComment(above))))
            sample.refuseWidth(wide, Purpose::Records);
        return wide;
    }

    size_t belowWideTitles(size_t header) const {
        for (; header + 1 < rows.size(); ++header) {
            const Row& row = rows[header];
            const Row& next = rows[header + 1];
            if (isComment(row) && !hasNumber(next))
                continue;
            if (width <= 1 && sample.isSetOff(header + 1) && kindOf(next.cells[0]) == CellKind::Word &&
                sample.valuesUnder(header + 1) == 0)
                sample.refuse(
                    header + 1,
                    "the line above the blank one may be a title, or the header over a missing value; give " +
                        sample.skipTo(header + 1).text() + " if this line is the header, or " +
                        sample.skipTo(header).text() + " if that one is");
            if (std::ranges::all_of(row.cells, &Cell::isQuoted) || hasNumber(next) ||
                std::ranges::any_of(next.cells, isLikeData) || sample.valuesUnder(header + 1) == 0 ||
                (hasNumber(row) && isSureHeader(header)))
                break;
            const auto isUnitCell = [](const Cell& cell) { return isUnit(cell.bare()); };
            const bool areUnits =
                next.filled > 0 &&
                std::ranges::all_of(std::span(next.cells).first(next.filled).subspan(next.filled > 1),
                                    isUnitCell);
            if (areUnits ||
                !(sample.isSetOff(header + 1) || hasNumber(row) || (isProse(row) && !isProse(next))))
                break;
        }
        return header;
    }

    // Titles, and lines such as "Account;123", have no column of numbers.
    void refuseTableAbove(size_t header) const {
        for (size_t first = 0; first < header; ++first) {
            const auto belongs = [&](size_t i) {
                return i < header && !isComment(rows[i]) && hasNumber(rows[i]) &&
                       rows[i].filled == rows[first].filled && (i == first || !rows[i].followsBlank());
            };
            size_t end = first;
            while (belongs(end))
                ++end;
            const bool hasNames = first > 0 && !rows[first].followsBlank() &&
                                  rows[first - 1].filled == rows[first].filled &&
                                  !isComment(rows[first - 1]) && !hasNumber(rows[first - 1]);
            const bool startsWithValue = end > first && isValue(rows[first].cells[rows[first].firstFilled()]);
            if (startsWithValue ? end - first < 2 && rows[first].hasOneCell() : end - first < 2 || !hasNames)
                continue;
            Advice above = sample.skipTo(first - hasNames).with("rows", end - first);
            if (!hasNames)
                above.with("header", "no");
            sample.refuse(header, "another table starts here; give " + above.text() + " for the first, or " +
                                      sample.skipTo(header).text() + " for the second");
        }
    }

    const Sample& sample;
    const std::vector<Row>& rows;
    size_t width = 0;
};

} // namespace

size_t findHeader(const Sample& sample, const TableOptions& options) {
    const size_t header = options.skip ? 0 : HeaderSearch(sample).belowTitles();
    if (options.header ||
        (hasNumber(sample.rows[header]) && numbersAreNames(sample, header) >= Likelihood::Likely))
        return header;
    for (const Cell& cell : sample.rows[header].cells)
        if (isNumber(cell) && !readAmount(cell.bare()).isPercentage())
            sample.askForHeader(header, cell);
    if (const Cell* culprit = cellLikeThatBelow(sample, header))
        sample.askForHeader(header, *culprit);
    return header;
}

} // namespace ash::data
