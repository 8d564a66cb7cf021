#include "stdlib/data/row_judge.h"

#include "stdlib/data/cell_text.h"
#include "stdlib/data/sample.h"
#include "vm/text.h"
#include "vm/vm.h"

namespace ash::data {

using Sign = RowWatch::Sign;

RowJudge::RowJudge(const Table& table, const Survey& survey)
    : table(table), columns(survey.columns), read(table.width, table.purpose == Purpose::Records),
      watch(table), sums(table, survey), hasValueColumns(std::ranges::any_of(columns, &Column::holdsValues)) {
    for (const size_t column : table.chosen)
        read[column] = true;
}

RowJudge::Verdict RowJudge::countCells(const Row& row) const {
    Verdict verdict;
    for (size_t i = 0; i < row.filled; ++i) {
        const CellKind kind =
            isAmong(row.cells[i].bare(), table.options.na) ? CellKind::Missing : kindOf(row.cells[i]);
        const bool isValue =
            kind == CellKind::Number || kind == CellKind::Identifier || kind == CellKind::Date;
        verdict.hasAnyValue |= isValue;
        if (!hasFirstHeader || i >= table.width || !columns[i].holdsValues() ||
            !(read[i] || i == table.margin))
            continue;
        verdict.values += isValue;
        if (kind == CellKind::Word && isDamagedNumber(row.cells[i].bare())) {
            ++verdict.damaged;
        } else if (kind == CellKind::Word) {
            verdict.firstWord = verdict.words++ == 0 ? i : verdict.firstWord;
            verdict.hasWordAsLabel |= i == table.margin;
        }
    }
    return verdict;
}

// With another header than the first.
bool RowJudge::startsTable(const Row& row, const Verdict& verdict, Context above) const {
    if (!above.hasData || !(row.followsBlank() || above.hasTitle) ||
        (row.hasOneCell() && !table.hasOneColumn))
        return false;
    if (hasFirstHeader && !above.hasHeader && !table.fits(row))
        return !isValue(row.cells[row.firstFilled()]);
    if (verdict.hasAnyValue || verdict.damaged > 0)
        return false;
    if (above.hasHeader)
        return table.hasOneColumn && verdict.sign == Sign::None && (lastHadValues || verdict.words > 0);
    return verdict.words > 0 || (hasFirstHeader ? above.hasTitle && !hasValueColumns : lastHadValues);
}

std::optional<RowJudge::Role> RowJudge::roleOfSign(const Row& row, const Verdict& verdict,
                                                   Context above) const {
    const bool mayBeSum = verdict.hasAnyValue && above.hasData;
    if (verdict.sign == Sign::Units)
        return Role{.atTop = true};
    if (verdict.sign == Sign::Title || verdict.sign == Sign::Note)
        return Role{true, row.followsBlank(), true};
    if (mayBeSum &&
        (verdict.sign == Sign::Subtotal || (verdict.sign == Sign::MayBeSum && sums.explain(row, false))))
        return Role{false, true, true};
    if (mayBeSum && verdict.sign == Sign::Total)
        return Role{false, verdict.hasWordAsLabel || sums.explain(row, false), true};
    if (mayBeSum && verdict.sign == Sign::MayBeMean && sums.explain(row, true))
        return Role{.atEnd = true};
    if (verdict.sign == Sign::NoLabel && columns[table.margin].type != Column::Type::Numbers &&
        sums.explain(row, false))
        return Role{.atEnd = true};
    return std::nullopt;
}

RowJudge::Role RowJudge::roleOf(const Row& row, const Verdict& verdict, Context above) const {
    if (row.filled == 0)
        return {};
    if (verdict.sign == Sign::Header || startsTable(row, verdict, above))
        return {.atTop = true, .atEnd = true, .isHeader = true};
    if (const std::optional<Role> role = roleOfSign(row, verdict, above))
        return *role;
    const bool isText = hasFirstHeader ? !table.fits(row) && !isValue(row.cells[row.firstFilled()]) &&
                                             (row.hasOneCell() || !verdict.hasAnyValue || row.followsBlank())
                                       : row.hasOneCell() && !verdict.hasAnyValue;
    if (isText)
        return {true, row.hasOneCell(), true};
    if (above.hasFooter && row.hasOneCell() && !verdict.hasAnyValue && !table.hasOneColumn)
        return {.atEnd = true};
    // One word at the end of a row that is like the others is a damaged cell, and its column says so.
    const bool isWords = verdict.words > verdict.values && verdict.damaged == 0;
    return {verdict.hasWordAsLabel || isWords, false,
            verdict.hasWordAsLabel ||
                (isWords && (row.followsBlank() || above.hasFooter || verdict.words > 1))};
}

RowJudge::Verdict RowJudge::judge(const Row& row, Context above) {
    Verdict verdict = countCells(row);
    verdict.sign = watch.look(row);
    verdict.role = roleOf(row, verdict, above);
    // Where the script says that there is no header, only a word in a column that is read speaks against it.
    const bool mayBeNote =
        verdict.role.atTop && (table.options.header != 0 || read[table.margin] || verdict.words > 1);
    if (!above.hasData && !mayBeNote)
        verdict.role = {};
    if (verdict.role.isHeader && above.hasData)
        hasFirstHeader = verdict.sign == Sign::Header;
    if (verdict.role.inMiddle)
        sums.restart(row);
    else
        sums.add(row);
    if (verdict.role.isData())
        lastHadValues = verdict.hasAnyValue;
    return verdict;
}

std::string RowJudge::causeOf(const Row& row, const Verdict& verdict) const {
    if (!table.fits(row))
        return table.describeWidth(row);
    const std::string subject = "the row " + inQuotes(row.cells[row.firstFilled()].bare());
    if (verdict.sign == Sign::Total || verdict.sign == Sign::Subtotal ||
        ((verdict.sign == Sign::MayBeSum || verdict.sign == Sign::MayBeMean) && verdict.words == 0))
        return subject + " looks like a total of others";
    if (verdict.words > 0)
        return inQuotes(row.cells[verdict.firstWord].bare()) + " in " + table.describe(verdict.firstWord) +
               (columns[verdict.firstWord].type == Column::Type::Dates ? " is not a date"
                                                                       : " is not a number") +
               ", so this row may be units or a note";
    if (verdict.sign == Sign::Units)
        return "this row of dashes may be units or missing values";
    if (verdict.sign == Sign::NoLabel)
        return "this row has no label, and is the sum of those above";
    return subject + (verdict.sign == Sign::Header ? " repeats the header" : " looks like a title or a note");
}

} // namespace ash::data
