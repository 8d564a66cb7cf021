#include "stdlib/data/cell_text.h"

#include "stdlib/data/amount.h"
#include "stdlib/data/date.h"
#include "stdlib/data/encoding.h"
#include "stdlib/data/vocabulary.h"

namespace ash::data {

namespace {

// ="007" is the other way in which programs keep text from a spreadsheet.
bool isTextFormula(std::string_view text, std::string_view quote) {
    const size_t start = 1 + quote.size();
    return text.size() >= start + quote.size() && text[0] == '=' && text.substr(1).starts_with(quote) &&
           text.find('"', start) == text.size() - quote.size();
}

} // namespace

CellKind kindOf(std::string_view text) {
    if (isIsoDate(text))
        return CellKind::Date;
    const Numeral numeral = readAmount(text).numeral;
    if (numeral.isNumber())
        return numeral.isIdentifier ? CellKind::Identifier : CellKind::Number;
    if (marksMissing(text))
        return CellKind::Missing;
    if (text[0] == '\'' || isTextFormula(text, "\"") || isTextFormula(text, "\"\""))
        return CellKind::MarkedText;
    if (readTruth(text))
        return CellKind::Truth;
    return readDate(text) ? CellKind::Date : numeral.isIdentifier ? CellKind::Identifier : CellKind::Word;
}

bool isMarkedText(const Cell& cell) {
    return cell.text.starts_with('\'') || isTextFormula(cell.text, cell.isQuoted ? "\"\"" : "\"");
}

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
    return text.empty() || isFormula(text) ||
           (!trimmed(text).empty() && kindOf(trimmed(text)) != CellKind::Word);
}

std::string_view contentsOf(const Cell& cell, std::string& scratch, bool isAmongWords) {
    std::string_view text = cell.text;
    if (cell.isQuoted && text.find('"') != text.npos) {
        scratch.clear();
        for (size_t at = 0; at < text.size(); ++at) {
            at += text[at] == '"';
            scratch += text[at];
        }
        text = scratch;
    }
    if (isTextFormula(text, "\""))
        return text.substr(2, text.size() - 3);
    return text.starts_with('\'') && (!isAmongWords || needsApostrophe(text)) ? text.substr(1) : text;
}

bool needsQuotes(std::string_view cell, char separator) {
    // The last three would look like a comment, a byte order mark and the end of the file.
    return cell.empty() || cell.find_first_of("\",;\t|\r\n") != cell.npos ||
           cell.find(separator) != cell.npos || trimmed(cell).size() != cell.size() ||
           cell.starts_with('#') || cell.starts_with(kUtf8Mark) || cell.ends_with(kDosEnd);
}

void appendCell(std::string& text, std::string_view cell, char separator, bool alwaysQuote) {
    if (!alwaysQuote && !needsQuotes(cell, separator) && !(text.empty() && whyNotText(cell))) {
        text += cell;
        return;
    }
    text += '"';
    for (const char byte : cell)
        text.append(byte == '"' ? 2 : 1, byte);
    text += '"';
}

} // namespace ash::data
