// Tries each separator on the first rows, and keeps the one that makes the most regular table.
#include "stdlib/data/amount.h"
#include "stdlib/data/sample.h"
#include "stdlib/data/vocabulary.h"
#include "vm/text.h"
#include "vm/vm.h"

#include <algorithm>
#include <map>

namespace ash::data {

namespace {

constexpr size_t kSampleRows = 200;
constexpr size_t kFewestSampleRows = 8;
constexpr ptrdiff_t kSampleBytes = 1 << 18;

// In order of preference: a comma also stands in numbers and in prose, and the others seldom do.
constexpr char kCandidates[] = {'\t', ';', ',', '|', kAnySpace};

Sample takeSample(const Block& head, const char* start, Dialect dialect, size_t judged, Purpose purpose) {
    Sample sample{head.lines, dialect};
    RowScanner scanner(head.lines, start, dialect);
    std::map<size_t, size_t> rowsOfWidth;
    size_t most = 0;
    for (Row row; sample.rows.size() < kSampleRows && scanner.scan(row);) {
        throwIfInterrupted();
        // One comment stands for a run of them, however long.
        if (purpose == Purpose::Matrix && isComment(row) && !sample.rows.empty() &&
            isComment(sample.rows.back()))
            sample.rows.pop_back();
        sample.rows.push_back(row);
        const size_t width = row.cells.size();
        if (width > 1 && sample.rows.size() <= judged && !(purpose == Purpose::Matrix && isComment(row)) &&
            ++rowsOfWidth[width] >= most) {
            most = rowsOfWidth[width];
            sample.usualCells = width;
        }
        if (scanner.position() - start > kSampleBytes && sample.rows.size() >= kFewestSampleRows)
            break;
    }
    if (!head.isLast && (scanner.position() == head.end() || scanner.metOpenQuote()))
        throw ShortHead{};
    return sample;
}

// The marks of a split in the wrong place: inside quotes, or at the space after the true separator.
bool isTorn(const Row& row) {
    return row.fault != Row::Fault::None || std::ranges::any_of(row.cells, [](const Cell& cell) {
               return !cell.isQuoted && (cell.text.ends_with(',') || cell.text.ends_with(';') ||
                                         cell.text.find(",\"") != std::string_view::npos);
           });
}

struct Merit {
    size_t numericRows = 0;
    ptrdiff_t regularity = 0;

    auto operator<=>(const Merit&) const = default;
};

// Nothing if the separator makes no table.
std::optional<Merit> meritOf(const Sample& sample, size_t judged, Purpose purpose) {
    Merit merit;
    bool started = false;
    bool separatesValues = sample.dialect.separator != '\t'; // and does not only indent them
    for (const Row& row : std::span(sample.rows).first(std::min(judged, sample.rows.size()))) {
        if (purpose == Purpose::Matrix && isComment(row))
            continue;
        if (purpose == Purpose::Matrix && std::ranges::none_of(row.cells, isLabel))
            ++merit.numericRows;
        const bool isRegular = row.cells.size() == sample.usualCells;
        merit.regularity += isRegular ? !isTorn(row) : started ? -2 : 0;
        started = started || isRegular;
        separatesValues = separatesValues || countFilled(row) > 1;
    }
    const bool splitsFirstRow = !sample.rows.empty() && sample.rows[0].cells.size() > 1;
    const bool splitsNumbers = std::ranges::any_of(
        sample.rows, [](const Row& row) { return row.cells.size() > 1 && hasNumber(row); });
    // Words in a heading are no columns.
    if (sample.dialect.separator == kAnySpace && merit.numericRows > 0 &&
        std::ranges::none_of(sample.rows, [](const Row& row) {
            return row.cells.size() > 1 && std::ranges::none_of(row.cells, isLabel);
        }))
        return std::nullopt;
    if (sample.usualCells == 1 || !separatesValues ||
        (merit.regularity <= 0 && !splitsFirstRow && !splitsNumbers))
        return std::nullopt;
    return merit;
}

// Whether the row's cells would be odd as numbers of their own: -0 and 75, 12 and 05, 1.234 and 5, 2 and 5%.
bool looksTorn(const Row& row) {
    const Numeral whole = readNumeral(trimmed(row.line));
    const std::string_view left = row.cells[0].text;
    const Numeral first = readNumeral(left);
    const bool isYear = left.size() == 4 && first.value >= 1900 && first.value <= 2200;
    return !whole.isNumber() || left == "-0" || first.mark == Numeral::Mark::Either ||
           (!isYear && std::ranges::any_of(std::span(row.cells).subspan(1), [](const Cell& cell) {
               return cell.text.size() > 1 && cell.text[0] == '0' && isDigit(cell.text[1]);
           }));
}

// "1,5", "1,234" and "1 234" may be one number each. That is likely under a heading of one cell, among rows
// that are not split, or if one of them looks torn. Gives the first such row.
const Row* firstSplitNumber(const Sample& sample, bool needsSign) {
    const Row* first = nullptr;
    bool hasSign = false;
    for (const Row& row : sample.rows) {
        if (isComment(row))
            continue;
        if (row.cells.size() == 1) {
            hasSign = hasSign || !first || isNumber(row.cells[0]);
            continue;
        }
        if (!readAmount(trimmed(row.line)).numeral.isNumber())
            return nullptr;
        first = first ? first : &row;
        hasSign = hasSign || looksTorn(row);
    }
    return hasSign || !needsSign ? first : nullptr;
}

} // namespace

Sample sampleWithBestSeparator(const Block& head, const char* start, const TableOptions& options,
                               Purpose purpose) {
    // Another table may follow the rows that are asked for.
    const size_t judged = options.skip ? std::clamp<size_t>(options.rows, 1, kSampleRows) + 1 : kSampleRows;
    const auto sampleWith = [&](char separator) {
        return takeSample(head, start, {separator, options.quotes}, judged, purpose);
    };
    if (options.separator)
        return sampleWith(*options.separator);

    std::optional<Sample> best;
    Merit highest;
    for (const char separator : kCandidates) {
        if (separator == kAnySpace && purpose == Purpose::Records)
            continue;
        Sample sample = sampleWith(separator);
        const std::optional<Merit> merit = meritOf(sample, judged, purpose);
        if (merit && (!best || *merit > highest)) {
            best = std::move(sample);
            highest = *merit;
        }
    }
    if (!best)
        return sampleWith(options.decimal == ',' ? ';' : ',');
    const char separator = best->dialect.separator;
    const bool splitsDecimals = separator == ',' && options.decimal == ',';
    const Row* doubtful =
        separator == ',' || separator == kAnySpace ? firstSplitNumber(*best, !splitsDecimals) : nullptr;
    if (!doubtful)
        return std::move(*best);
    // Records need a header, so the heading is that. Above a matrix it may as well be a title.
    const bool splitsOffUnit = std::ranges::any_of(doubtful->cells, isLabel);
    if (splitsDecimals || splitsOffUnit || (purpose == Purpose::Records && options.header != 0))
        return sampleWith(kOneColumn);
    throw Refusal{inQuotes(trimmed(doubtful->line)) +
                      R"( may be one number or several; give {"separator": ""} )" +
                      R"(for one column, or {"separator": ")" + separator + R"("} for several)",
                  lineAt(head.lines, doubtful->line.data())};
}

} // namespace ash::data
