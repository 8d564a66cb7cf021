#include "stdlib/data/rows.h"

#include "vm/limits.h"
#include "vm/strings.h"

#include <algorithm>

namespace ash::data {

namespace {

constexpr std::string_view kHardSpace = "\u00A0";

// The lowest set bit is in the first byte of the word that equals `byte`.
uint64_t findInWord(uint64_t word, char byte) {
    constexpr uint64_t kOnes = 0x0101010101010101;
    word ^= kOnes * static_cast<uint8_t>(byte);
    return (word - kOnes) & ~word & kOnes * 0x80;
}

bool endsLine(char byte) {
    return byte == '\n' || byte == '\r';
}

bool mayBeSpace(char byte) {
    return static_cast<signed char>(byte) <= ' ';
}

} // namespace

std::string_view trimmed(std::string_view text) {
    while (text.starts_with(' ') || text.starts_with('\t') || text.starts_with(kHardSpace))
        text.remove_prefix(text.starts_with(kHardSpace) ? 2 : 1);
    while (text.ends_with(' ') || text.ends_with('\t') || text.ends_with(kHardSpace))
        text.remove_suffix(text.ends_with(kHardSpace) ? 2 : 1);
    return text;
}

inline const char* RowScanner::endOfCell(const char* from) const {
    const char separator = dialect.separator;
    const char other = separator == kAnySpace ? '\t' : separator;
    for (; end - from >= 8; from += 8) {
        const auto word = loadBytes<uint64_t>(from);
        if (const uint64_t found = findInWord(word, separator) | findInWord(word, other) |
                                   findInWord(word, '\n') | findInWord(word, '\r'))
            return from + std::countr_zero(found) / 8;
    }
    while (from != end && *from != separator && *from != other && !endsLine(*from))
        ++from;
    return from;
}

inline void RowScanner::skipSpace() {
    while (at != end && (*at == ' ' || (*at == '\t' && dialect.separator != '\t')))
        ++at;
}

Cell RowScanner::scanQuoted(Row& row) {
    const char* const first = at + 1;
    const char* closing = first;
    for (;; closing += 2) {
        closing = static_cast<const char*>(std::memchr(closing, '"', end - closing));
        if (!closing || closing + 1 == end || closing[1] != '"')
            break;
    }
    const char* const next = closing ? endOfCell(closing + 1) : nullptr;
    if (closing && trimmed({closing + 1, next}).empty()) {
        at = next;
        return {{first, closing}, true};
    }
    hasOpenQuote = hasOpenQuote || !closing;
    if (row.fault == Row::Fault::None) {
        row.fault = closing ? Row::Fault::TextAfterQuote : Row::Fault::OpenQuote;
        row.faultPlace = at;
    }
    // The rest of the cell is plain text, as suits a title with a quotation in it.
    at = endOfCell(first);
    return {{first - 1, at}};
}

void RowScanner::scanLine(Row& row) {
    const char* const start = at;
    row.cells.clear();
    row.filled = 0;
    row.fault = Row::Fault::None;
    for (;; ++at) {
        skipSpace();
        if (dialect.separator == kAnySpace && (at == end || endsLine(*at)))
            break;
        Cell& cell = row.cells.emplace_back();
        if (at != end && *at == '"' && dialect.hasQuotes) {
            cell = scanQuoted(row);
        } else {
            const char* const first = at;
            at = endOfCell(at);
            cell.text = {first, at};
            if (at != first && (mayBeSpace(*first) || mayBeSpace(at[-1])))
                cell.text = trimmed(cell.text);
        }
        row.filled = cell.text.empty() ? row.filled : row.cells.size();
        if (at == end || endsLine(*at))
            break;
        if (row.cells.size() == kMaxColumns) {
            row.fault = Row::Fault::TooWide;
            row.faultPlace = at;
            at = std::find_if(at, end, endsLine);
            break;
        }
    }
    row.line = {start, at};
    passLineEnd(at);
}

void RowScanner::passLineEnd(const char* place) {
    at = place;
    // A program that writes CRLF through Windows' text mode ends its lines with two CRs.
    const std::string_view rest(at, end);
    at += rest.starts_with("\r\n") ? 2 : rest.starts_with("\r\r\n") ? 3 : !rest.empty();
}

bool RowScanner::scan(Row& row) {
    for (row.blankLines = row.blankRows = 0; at != end; ++row.blankLines) {
        scanLine(row);
        // A lone "" at its start is how a row without values differs from a blank one.
        if (row.filled > 0 || row.fault != Row::Fault::None ||
            (std::ranges::count_if(row.cells, &Cell::isQuoted) == 1 && row.cells[0].isQuoted))
            return true;
        row.blankRows += row.cells.size() > 1;
    }
    return false;
}

std::string describe(Row::Fault fault) {
    const std::string advice = R"(; if quotes are ordinary text in this file, give {"quotes": no})";
    return fault == Row::Fault::TooWide     ? "a row has more than " + std::to_string(kMaxColumns) + " cells"
           : fault == Row::Fault::OpenQuote ? "a quote opens here and is never closed" + advice
                                            : "a quoted cell goes on after its closing quote" + advice;
}

} // namespace ash::data
