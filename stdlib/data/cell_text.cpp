#include "stdlib/data/cell_text.h"

#include "stdlib/data/encoding.h"
#include "stdlib/data/numeral.h"

namespace ash::data {

bool isFormula(std::string_view text) {
    constexpr std::string_view kStarts[] = {"=", "+", "-", "@", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"};
    if (text.starts_with('\t') || text.starts_with('\r') || text.starts_with('\n'))
        return true;
    text = trimmed(text);
    for (const std::string_view start : kStarts)
        if (text.starts_with(start))
            return true;
    return false;
}

std::optional<bool> readTruth(std::string_view text) {
    if (text == "true" || text == "TRUE" || text == "True")
        return true;
    if (text == "false" || text == "FALSE" || text == "False")
        return false;
    return std::nullopt;
}

bool needsApostrophe(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
    const Numeral numeral = readNumeral(trimmed(text));
    return text.empty() || isFormula(text) || numeral.isNumber() || numeral.isIdentifier ||
           readTruth(text).has_value();
}

std::string_view contentsOf(const Cell& cell, bool linesEndInCrlf, std::string& scratch) {
    std::string_view text = cell.text;
    if (cell.isQuoted && (text.find('"') != text.npos || (linesEndInCrlf && text.find('\r') != text.npos))) {
        scratch.clear();
        for (size_t at = 0; at < text.size(); ++at) {
            at += text[at] == '"' || (linesEndInCrlf && text.substr(at, 2) == "\r\n");
            scratch += text[at];
        }
        text = scratch;
    }
    // ="007" is the other way in which programs keep text from a spreadsheet.
    if (text.size() > 2 && text.starts_with("=\"") && text.find('"', 2) == text.size() - 1)
        return text.substr(2, text.size() - 3);
    return text.starts_with('\'') && needsApostrophe(text) ? text.substr(1) : text;
}

void appendCell(std::string& text, std::string_view cell, char separator, bool alwaysQuote) {
    // The last four would look like a comment, a byte order mark, the end of the file and another format.
    if (!alwaysQuote && !cell.empty() && cell.find_first_of("\",;\t|\r\n") == cell.npos &&
        cell.find(separator) == cell.npos && trimmed(cell).size() == cell.size() && !cell.starts_with('#') &&
        !cell.starts_with(kUtf8Mark) && !cell.ends_with(kDosEnd) && !(text.empty() && whyNotText(cell))) {
        text += cell;
        return;
    }
    text += '"';
    for (const char byte : cell)
        text.append(byte == '"' ? 2 : 1, byte);
    text += '"';
}

} // namespace ash::data
