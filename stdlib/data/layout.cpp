#include "stdlib/data/layout.h"

#include "stdlib/data/sample.h"
#include "vm/suggest.h"
#include "vm/text.h"
#include "vm/vm.h"

#include <algorithm>

namespace ash::data {

namespace {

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

struct RowRange {
    size_t first = 0;
    size_t end = 0;
};

RowRange headerIn(const Sample& sample, const TableOptions& options, Purpose purpose) {
    if (options.header == 0)
        return {};
    const auto isByName = [](const ColumnChoice& column) { return column.name.has_value(); };
    if (purpose == Purpose::Records || options.header || std::ranges::any_of(options.columns, isByName)) {
        const size_t first = findHeader(sample, options);
        sample.requireSound(first);
        return {first, std::min(first + options.header.value_or(countHeaderRows(sample, first)),
                                sample.rows.size())};
    }
    const size_t end = findNumbers(sample, options);
    for (size_t first = 0; first + 1 < end; ++first)
        if (first + countHeaderRows(sample, first) == end)
            return {first, end};
    return {end - (end > 0), end};
}

} // namespace

Layout layoutIn(const Block& head, const TableOptions& given, Purpose purpose) {
    const std::string_view text = head.lines;
    TableOptions options = given;
    const std::optional<char> declared = declaredSeparator(text);
    options.separator = options.separator ? options.separator : declared;
    const char* start =
        afterLines(text, std::max<size_t>(options.skip.value_or(0), declared.has_value())).data();
    Sample sample = sampleWithBestSeparator(head, start, options, purpose);
    Layout layout{head, sample.dialect, {}, {}, {}, head.offsetOf(start)};
    if (sample.rows.empty())
        return layout;

    const auto [top, first] = headerIn(sample, options, purpose);
    if (first > 0) {
        layout.header.assign(&sample.rows[top], &sample.rows[first - 1] + 1);
        layout.names = namesIn(layout.header);
        RowScanner scanner(text, start, sample.dialect);
        scanner.passLineEnd(layout.header.back().line.data() + layout.header.back().line.size());
        layout.start = head.offsetOf(scanner.position());
    }
    // Blank lines under a title are no missing values, as they are under the name of a single column.
    const bool mayBeTitle = first > 0 && purpose == Purpose::Matrix && !options.header &&
                            sample.rows[top].hasOneCell() &&
                            trimmed(sample.rows[top].line).find(' ') != std::string_view::npos;
    if (first < sample.rows.size() && (first == 0 ? sample.rows[0].blankRows == 0 : mayBeTitle))
        layout.start = head.offsetOf(sample.rows[first].line.data());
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
