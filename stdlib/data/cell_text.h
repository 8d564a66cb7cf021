// What a cell's text can be. A spreadsheet would run some text as a formula, and a reader would take some for
// a number or a date. Such text is written with an apostrophe in front, as one types it into a spreadsheet,
// and reading takes the apostrophe off again.
#pragma once

#include "stdlib/data/rows.h"

#include <optional>

namespace ash::data {

// By itself. Its column decides what it becomes.
enum class CellKind {
    Missing,    // empty, or a mark such as NA
    Number,     // or an amount
    Identifier, // digits that would lose something as a number
    Date,
    Truth,
    MarkedText, // 'text or ="text"
    Word,
};

// The text has no space around it.
CellKind kindOf(std::string_view text);

inline CellKind kindOf(const Cell& cell) {
    return kindOf(cell.bare());
}

bool isMarkedText(const Cell& cell);

bool isFormula(std::string_view text);

// TRUE, true or True, and the like.
std::optional<bool> readTruth(std::string_view text);

// Whether the text, after any apostrophes, could be taken for something else than it is.
bool needsApostrophe(std::string_view text);

// What the cell says. It lies in the cell or in `scratch`. Among words, an apostrophe is a mark only where
// one was needed; among numbers or dates it always is.
std::string_view contentsOf(const Cell& cell, std::string& scratch, bool isAmongWords = true);

// Whichever separator a reader tries.
bool needsQuotes(std::string_view cell, char separator);

// In quotes if it has to be.
void appendCell(std::string& text, std::string_view cell, char separator, bool alwaysQuote = false);

} // namespace ash::data
