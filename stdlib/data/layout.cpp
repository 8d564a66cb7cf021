#include "stdlib/data/layout.h"

#include "stdlib/data/numeral.h"
#include "stdlib/refusal.h"
#include "vm/suggest.h"
#include "vm/text.h"

#include <algorithm>

namespace ash::data {

namespace {

// With fewer numbers under it, a row of words is as likely to be data as a second header.
constexpr size_t kNumbersForDoubt = 2;

bool isNumber(const Cell& cell) {
    return readNumeral(cell.bare()).isNumber();
}

// A date, a mistyped number or a missing one.
bool isLikeData(const Cell& cell) {
    const std::string_view text = cell.bare();
    const size_t first = text.find_first_not_of("+-.$");
    return !text.empty() &&
           (marksMissing(text) || (first != text.npos && text[first] >= '0' && text[first] <= '9'));
}

size_t countValues(const Row& row) {
    return std::ranges::count_if(row.cells, [](const Cell& cell) { return !cell.text.empty(); });
}

bool isProse(const Row& row) {
    return row.line.find(", ") != std::string_view::npos || row.line.find("; ") != std::string_view::npos;
}

// "country,2020,2021", or the ",0,1,2" of a table with an index.
bool hasNumbersAsNames(const Row& row) {
    size_t years = 0;
    size_t counting = 0;
    size_t numbers = 0;
    for (const Cell& cell : row.cells) {
        const Numeral numeral = readNumeral(cell.bare());
        if (!numeral.isNumber())
            continue;
        years += cell.bare().size() == 4 && numeral.value >= 1900 && numeral.value <= 2200;
        counting += numeral.value == static_cast<double>(numbers++);
    }
    return numbers >= 2 && !isNumber(row.cells[0]) &&
           (years == numbers || (counting == numbers && row.cells[0].text.empty()));
}

void requireSound(std::string_view text, const Row& row) {
    if (row.fault != Row::Fault::None)
        throw Refusal{describe(row.fault), lineAt(text, row.faultPlace)};
}

class HeaderSearch {
public:
    HeaderSearch(std::string_view text, const Sample& sample, const TableOptions& options)
        : text(text), rows(sample.rows), options(options), usualCells(sample.usualCells),
          separator(sample.dialect.separator) {
        for (const Row& row : rows)
            width = std::max(width, row.cells.size() == usualCells ? row.filled : 0);
    }

    size_t findHeader() const {
        const size_t header = options.skip ? 0 : belowWideTitles(belowNarrowTitles());
        const Row& row = rows[header];
        if (!options.header && hasNumber(row) && !hasNumbersAsNames(row))
            refuse(header,
                   "the first row has the number " +
                       inQuotes(std::ranges::find_if(row.cells, isNumber)->text) +
                       R"(, so it may be data and not a header; give {"header": yes} or {"header": no})");
        return header;
    }

    // The first row of a matrix's data. A doubtful row counts as data, so that reading it says what is wrong.
    size_t findNumbers() const {
        size_t first = 0;
        while (first < rows.size() && (isComment(rows[first]) || hasChosenLabel(rows[first])))
            ++first;
        if (first == rows.size()) {
            const auto isData = [](const Row& row) { return !isComment(row) && hasNumber(row); };
            if (const auto found = std::ranges::find_if(rows, isData); found != rows.end())
                return found - rows.begin();
            return rows.size() == 1 || isComment(rows.back()) ? rows.size() : 1;
        }
        size_t headings = 0;
        for (size_t i = 0; i < first; ++i) {
            const Row& row = rows[i];
            if (isComment(row))
                continue;
            const bool isWide = row.filled == rows[first].filled;
            const bool hasHeaderBelow = i + 1 < first && !hasNumber(rows[first - 1]);
            const bool isHeading =
                hasNumber(row)
                    ? isLabel(row.cells[0]) && !isLikeData(row.cells[0]) && (!isWide || hasHeaderBelow)
                    : !isWide || headings++ == 0 || std::ranges::none_of(row.cells, isLikeData);
            if ((!isHeading && !hasNumbersAsNames(row)) || (options.skip && i > 0))
                return i;
        }
        if (first > 0 && !options.skip && isHeaderOfAnotherWidth(rows[first - 1], rows[first]))
            refuseWidth(first);
        return first;
    }

private:
    // As when commas separate the cells and mark the decimals too. Between spaces, a name may be several
    // words.
    bool isHeaderOfAnotherWidth(const Row& above, const Row& row) const {
        return separator != kAnySpace && !row.followsBlank && countValues(above) > 1 && !hasNumber(above) &&
               !isComment(above) && (!isProse(above) || isProse(row)) &&
               (above.cells.size() < row.filled || above.filled > row.cells.size());
    }

    [[noreturn]] void refuseWidth(size_t row) const {
        refuse(
            row,
            "this row has " + counted(rows[row].filled, "cell") + " and the one above has " +
                std::to_string(rows[row - 1].filled) + "; if the table starts here, give " + skipTo(row) +
                R"(, and otherwise put quotes around each cell that holds the separator, or give the "separator")");
    }

    bool hasChosenLabel(const Row& row) const {
        if (options.columns.empty())
            return std::ranges::any_of(row.cells, isLabel);
        return std::ranges::any_of(options.columns, [&](const ColumnChoice& column) {
            return column.position < row.cells.size() ? isLabel(row.cells[column.position]) : !hasNumber(row);
        });
    }

    // The most numbers in a column that has a word in this row, and only numbers or gaps below.
    size_t numbersUnder(size_t header) const {
        const Row& row = rows[header];
        size_t most = 0;
        for (size_t column = 0; column < row.filled; ++column) {
            size_t count = 0;
            for (size_t i = header + 1; i < rows.size() && isLabel(row.cells[column]); ++i) {
                if (column >= rows[i].cells.size() || isLabel(rows[i].cells[column])) {
                    count = 0;
                    break;
                }
                count += isNumber(rows[i].cells[column]);
            }
            most = std::max(most, count);
        }
        return most;
    }

    bool isSureHeader(size_t i) const {
        return hasNumber(rows[i]) ? hasNumbersAsNames(rows[i]) : numbersUnder(i) > 0;
    }

    size_t belowNarrowTitles() const {
        const size_t wide =
            std::ranges::find_if(rows, [&](const Row& row) { return row.filled >= width; }) - rows.begin();
        if (wide == 0 || isSureHeader(wide))
            return wide;
        // A header may leave its last column without a name.
        for (size_t i = 0; i < wide && hasNumber(rows[wide]); ++i)
            if (rows[i].cells.size() == usualCells && countValues(rows[i]) > 1 && !hasNumber(rows[i]))
                return i;
        const Row& above = rows[wide - 1];
        const bool looksLikeTitle = isComment(above) || isProse(above) || countValues(above) == 1;
        if (!rows[wide].followsBlank &&
            (!looksLikeTitle || wide + 1 == rows.size() || (isProse(rows[wide]) && !isComment(above))))
            refuseWidth(wide);
        return wide;
    }

    size_t belowWideTitles(size_t header) const {
        for (; header + 1 < rows.size(); ++header) {
            const Row& row = rows[header];
            const Row& next = rows[header + 1];
            if (isComment(row) && !hasNumber(next))
                continue;
            if (std::ranges::all_of(row.cells, &Cell::isQuoted) || hasNumber(next) ||
                std::ranges::any_of(next.cells, isLikeData))
                break;
            const size_t numbers = numbersUnder(header + 1);
            if (numbers > 0 && (next.followsBlank || hasNumber(row) || (isProse(row) && !isProse(next))))
                continue;
            if (numbers >= kNumbersForDoubt && !options.header)
                refuse(header + 1, "this row and the one above both look like the header; give " +
                                       skipTo(header + 1) +
                                       R"( if this one is, or {"header": yes} if that one is)");
            break;
        }
        return header;
    }

    size_t lineOf(size_t row) const { return lineAt(text, rows[row].line.data()); }

    std::string skipTo(size_t row) const { return R"({"skip": )" + std::to_string(lineOf(row) - 1) + "}"; }

    [[noreturn]] void refuse(size_t row, std::string reason) const {
        requireSound(text, rows[row]);
        throw Refusal{std::move(reason), lineOf(row)};
    }

    std::string_view text;
    const std::vector<Row>& rows;
    const TableOptions& options;
    size_t usualCells;
    char separator;
    size_t width = 0;
};

std::string_view afterLines(std::string_view text, size_t lines) {
    for (; lines > 0 && !text.empty(); --lines) {
        text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
        text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
    }
    return text;
}

// Excel reads a first line such as "sep=;", so programs that write for it add one.
std::optional<char> declaredSeparator(std::string_view text) {
    const bool declares = text.size() > 5 && text.starts_with("sep=") && (text[5] == '\r' || text[5] == '\n');
    return declares && text[4] != '"' && text[4] != '\r' ? std::optional(text[4]) : std::nullopt;
}

} // namespace

bool isLabel(const Cell& cell) {
    return !isNumber(cell) && !marksMissing(cell.bare());
}

bool hasNumber(const Row& row) {
    return std::ranges::any_of(row.cells, isNumber);
}

bool isComment(const Row& row) {
    const std::string_view line = trimmed(row.line);
    return line.starts_with("# ") || line.starts_with("#\t") || line == "#" ||
           (line.size() > 1 && line[0] == '#' && line.find_first_not_of("#-=") == std::string_view::npos);
}

Layout layoutIn(const Block& head, const TableOptions& given, Purpose purpose) {
    const std::string_view text = head.lines;
    TableOptions options = given;
    const std::optional<char> declared = declaredSeparator(text);
    options.separator = options.separator ? options.separator : declared;
    const char* start =
        afterLines(text, std::max<size_t>(options.skip.value_or(0), declared.has_value())).data();
    Sample sample = sampleWithBestSeparator(head, start, options, purpose);
    Layout layout{head, sample.dialect, std::nullopt, {}, head.offsetOf(start)};
    if (sample.rows.empty())
        return layout;

    const HeaderSearch search(text, sample, options);
    const bool needsHeader = purpose == Purpose::Records || options.header == true ||
                             std::ranges::any_of(options.columns, [](const ColumnChoice& column) {
                                 return column.name.has_value();
                             });
    const size_t first = options.header == false ? 0
                         : needsHeader           ? search.findHeader() + 1
                                                 : search.findNumbers();
    if (first > 0) {
        RowScanner scanner(text, sample.rows[first - 1].line.data(), sample.dialect);
        scanner.scan(layout.header.emplace());
        layout.start = head.offsetOf(scanner.position());
        if (needsHeader)
            requireSound(text, *layout.header);
    }
    layout.firstRows.assign(std::make_move_iterator(sample.rows.begin() + static_cast<ptrdiff_t>(first)),
                            std::make_move_iterator(sample.rows.end()));
    return layout;
}

Layout findLayout(const TableText& text, std::string& buffer, const TableOptions& options, Purpose purpose) {
    for (Block head;;) {
        head = text.blockAt(0, head.lines.size(), buffer);
        try {
            return layoutIn(head, options, purpose);
        } catch (const ShortHead&) {
            continue;
        }
    }
}

size_t positionOf(const ColumnChoice& choice, std::span<const std::string> names, size_t width) {
    if (!choice.name) {
        if (choice.position >= width)
            throw Refusal{"there is no column at position " + std::to_string(choice.position) +
                          ": the table has " + counted(width, "column") + ", counted from 0"};
        return choice.position;
    }
    const auto found = std::ranges::find(names, *choice.name);
    if (found != names.end() && std::find(found + 1, names.end(), *choice.name) != names.end())
        throw Refusal{"two columns are named " + inQuotes(*choice.name) + "; choose one by its position"};
    if (found != names.end())
        return found - names.begin();
    Suggester suggester(*choice.name);
    for (const std::string& name : names)
        suggester.consider(name);
    throw Refusal{"there is no column " + inQuotes(*choice.name) +
                  (suggester.best().empty() ? "" : "; did you mean " + inQuotes(suggester.best()) + "?")};
}

} // namespace ash::data
