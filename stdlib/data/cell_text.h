// Text in a CSV cell. A spreadsheet would run some text as a formula, and a reader would take some for a
// number. Such text is written with an apostrophe in front, as one types it into a spreadsheet, and reading
// takes the apostrophe off again.
#pragma once

#include "stdlib/data/rows.h"

#include <optional>

namespace ash::data {

bool isFormula(std::string_view text);

// TRUE, true or True, and the like.
std::optional<bool> readTruth(std::string_view text);

// Whether the text, after any apostrophes, could be taken for something else than it is.
bool needsApostrophe(std::string_view text);

// What the cell says. It lies in the cell or in `scratch`. In a file whose lines end in CRLF, so do those
// inside a cell, and they become LF.
std::string_view contentsOf(const Cell& cell, bool linesEndInCrlf, std::string& scratch);

// In quotes if it has to be, whichever separator a reader tries.
void appendCell(std::string& text, std::string_view cell, char separator, bool alwaysQuote = false);

} // namespace ash::data
