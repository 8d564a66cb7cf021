// Finds where the numbers of a matrix start. A row that may be damaged data counts as data, so that reading
// it says what is wrong.
#include "stdlib/data/cell_text.h"
#include "stdlib/data/sample.h"
#include "stdlib/data/vocabulary.h"

#include <unordered_set>

namespace ash::data {

namespace {

// 3m, 10Y, 2024Q1, 1st. Any other digits with letters behind are a slip of the pen.
bool isPeriod(std::string_view text) {
    constexpr std::string_view kPeriods[] = {"d",  "w",  "m",  "y",  "h",  "q",  "mo",
                                             "yr", "wk", "st", "nd", "rd", "th", "bp"};
    text = trimmed(text.substr(std::min(text.find_first_not_of("0123456789.-"), text.size())));
    const std::string_view letters(text.begin(), std::ranges::find_if_not(text, isLetter));
    return letters.size() > 2 || isAmong(lowered(letters), kPeriods) ||
           (!text.empty() && isBeyondAscii(text[0]));
}

bool isName(const Cell& cell) {
    const std::string_view text = cell.bare();
    if (kindOf(text) == CellKind::Date)
        return true;
    if (!isLabel(cell) || isDamagedNumber(text))
        return false;
    const size_t first = std::min(text.find_first_not_of("+-.$("), text.size() - 1);
    return !isDigit(text[first]) || isPeriod(text);
}

class NumberSearch {
public:
    NumberSearch(const Sample& sample, const TableOptions& options)
        : sample(sample), rows(sample.rows), options(options) {}

    size_t find() const {
        const size_t first = belowHeadings();
        if (first == rows.size() || !hasNumber(rows[first]))
            return first;
        const Likelihood likelihood = numbersAreNames(sample, first);
        const bool hasHeader = first > 0 && !isComment(rows[first - 1]) && countFilled(rows[first - 1]) > 1 &&
                               rows[first - 1].cells.size() == rows[first].cells.size() &&
                               !sample.isSetOff(first);
        if (likelihood == Likelihood::Unlikely || (hasHeader && likelihood != Likelihood::Certain))
            return first;
        // A word among numbers that do not look like names may be a damaged cell, so reading the row asks.
        const bool hasWord = hasChosen(rows[first], isLabel);
        if (hasWord && likelihood == Likelihood::Open)
            return first;
        if ((hasHeader || likelihood != Likelihood::Certain) && !hasWord)
            sample.askForHeader(first, *std::ranges::find_if(rows[first].cells, isNumber));
        return hasHeader ? first : first + 1;
    }

private:
    template <typename Test>
    bool hasChosen(const Row& row, Test test) const {
        if (options.columns.empty())
            return std::ranges::any_of(row.cells, test);
        return std::ranges::any_of(options.columns, [&](const ColumnChoice& column) {
            return column.position < row.cells.size() && test(row.cells[column.position]);
        });
    }

    bool cannotBeData(const Row& row) const {
        const auto isBeyond = [&](const ColumnChoice& column) { return column.position >= row.cells.size(); };
        return isComment(row) || hasChosen(row, isLabel) ||
               (!hasNumber(row) && std::ranges::any_of(options.columns, isBeyond));
    }

    // The first row with numbers and no words, or a row of missing values just above it.
    size_t firstWithoutWords() const {
        const auto hasNumbers = [&](const Row& row) {
            return !cannotBeData(row) && hasChosen(row, isNumber);
        };
        size_t first = std::ranges::find_if(rows, hasNumbers) - rows.begin();
        while (first > 0 && !cannotBeData(rows[first - 1]))
            --first;
        return first;
    }

    // Under a header, a row of words may be a second one, or data that failed.
    bool isSecondHeader(size_t i, size_t above) const {
        const Row& row = rows[i];
        std::vector<Cell> cells;
        for (size_t column = 0; column < row.filled; ++column) {
            const auto isThis = [&](const ColumnChoice& choice) { return choice.position == column; };
            if (!row.cells[column].text.empty() &&
                (options.columns.empty() || std::ranges::any_of(options.columns, isThis)))
                cells.push_back(row.cells[column]);
        }
        if (std::ranges::all_of(cells, [](const Cell& cell) { return isUnit(cell.bare()); }))
            return true;
        std::unordered_set<std::string_view> names;
        for (const Cell& cell : cells)
            if (isName(cell) && !isValue(cell))
                names.insert(cell.text);
        return names.size() == cells.size() &&
               (cells.size() > 1 || isPlainlyTitle(rows[above]) || sample.isSetOff(i));
    }

    size_t belowHeadings() const {
        const size_t first = firstWithoutWords();
        if (first == rows.size()) {
            const auto isData = [](const Row& row) { return !isComment(row) && hasNumber(row); };
            if (const auto found = std::ranges::find_if(rows, isData); found != rows.end())
                return found - rows.begin();
            return rows.size() == 1 || isComment(rows.back()) ? rows.size() : 1;
        }
        const size_t width = std::max_element(rows.begin() + static_cast<ptrdiff_t>(first), rows.end(),
                                              [](const Row& a, const Row& b) { return a.filled < b.filled; })
                                 ->filled;
        std::optional<size_t> header;
        for (size_t i = 0; i < first; ++i) {
            const Row& row = rows[i];
            if (isComment(row))
                continue;
            const bool isWide = row.filled == rows[first].filled || row.filled == width;
            if ((options.skip && i > 0) || !isHeading(i, first, isWide, header))
                return i;
            if (isWide && !hasNumber(row))
                header = i;
            if (const size_t count = isWide ? countHeaderRows(sample, i) : 1; count > 1)
                return i + count;
        }
        if (first > 0 && !options.skip && isHeaderOfAnotherWidth(rows[first - 1], rows[first]))
            sample.refuseWidth(first, Purpose::Matrix);
        return first;
    }

    bool isHeading(size_t i, size_t first, bool isWide, std::optional<size_t> header) const {
        const Row& row = rows[i];
        if (hasNumber(row)) {
            const bool hasHeaderBelow = i + 1 < first && !hasNumber(rows[first - 1]);
            const Cell& label = row.cells[row.firstFilled()];
            return (!header && numbersAreNames(sample, i) == Likelihood::Certain) ||
                   (isName(label) && !isValue(label) &&
                    (isWide ? hasHeaderBelow : !header || hasHeaderBelow));
        }
        if (!isWide)
            return !isValue(row.cells[std::min(row.firstFilled(), row.cells.size() - 1)]) || row.hasOneCell();
        if (cellLikeThatBelow(sample, i))
            return false;
        const auto isError = [](const Cell& cell) {
            return cell.text.starts_with('#') && isDamagedNumber(cell.text);
        };
        return header ? isSecondHeader(i, *header)
                      : std::ranges::any_of(row.cells, isName) && !hasChosen(row, isError);
    }

    // As when commas separate the cells and mark the decimals too. Between spaces, a name may be several
    // words.
    bool isHeaderOfAnotherWidth(const Row& above, const Row& row) const {
        return sample.dialect.separator != kAnySpace && !row.followsBlank() && countFilled(above) > 1 &&
               !hasNumber(above) && !isComment(above) && (!isProse(above) || isProse(row)) &&
               (above.cells.size() < row.filled || above.filled > row.cells.size());
    }

    const Sample& sample;
    const std::vector<Row>& rows;
    const TableOptions& options;
};

} // namespace

size_t findNumbers(const Sample& sample, const TableOptions& options) {
    return NumberSearch(sample, options).find();
}

} // namespace ash::data
