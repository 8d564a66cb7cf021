#include "stdlib/data/writing.h"

#include "stdlib/data/cell_text.h"
#include "stdlib/data/numeral.h"
#include "stdlib/utf8.h"
#include "vm/limits.h"
#include "vm/text.h"
#include "vm/vm.h"

namespace ash::data {

std::string rowName(size_t row) {
    return "the row at position " + std::to_string(row);
}

// Rows may all be one array, so a small value can make a text of any length.
void finishLine(std::string& text) {
    text += '\n';
    throwIfInterrupted();
    if (text.size() > kMaxStringBytes)
        throw Refusal{"the file would be larger than 2 GiB, and could not be read back"};
}

void appendNumberCell(std::string& text, double number, const WriteOptions& options, bool isAlone) {
    const size_t start = text.size();
    appendNumeral(text, number, options.decimal);
    // A reader expects the decimal mark that goes with the separator, and would take the other in 1,234 for a
    // thousand.
    const bool isUsual = options.decimal == (options.separator == ';' && !isAlone ? ',' : '.');
    if (!isUsual && readNumeral(std::string_view(text).substr(start)).mark == Numeral::Mark::Either)
        text += '0';
    if (options.decimal == ',' && (options.separator == ',' || isAlone))
        text.insert(start, "\"").append("\"");
}

bool isText(std::string_view bytes) {
    return endOfUtf8(bytes) == bytes.size() && bytes.find('\0') == std::string_view::npos;
}

void appendTextCell(std::string& text, std::string_view cell, bool apostrophe, const WriteOptions& options,
                    bool alwaysQuote) {
    if (apostrophe && options.escape)
        appendCell(text, "'" + std::string(cell), options.separator, alwaysQuote);
    else
        appendCell(text, cell, options.separator, alwaysQuote);
}

bool appendHeader(std::string& text, std::span<const std::string> names, const WriteOptions& options,
                  bool marked) {
    bool anyBare = false;
    for (const std::string& name : names) {
        if (!isText(name))
            throw Refusal{"the column name " + inQuotes(name) + " is not UTF-8 text"};
        if (&name != names.data())
            text += options.separator;
        const size_t start = text.size();
        const bool isHarmless = !marked && !name.empty() && name[0] != '\'' && !isFormula(name);
        appendTextCell(text, name, !isHarmless && needsApostrophe(name), options, marked);
        anyBare = anyBare || text[start] != '"';
    }
    finishLine(text);
    return anyBare;
}

} // namespace ash::data
