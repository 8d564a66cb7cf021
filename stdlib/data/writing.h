// What write_csv and write_matrix share.
#pragma once

#include "stdlib/data/formats.h"

namespace ash::data {

std::string rowName(size_t row);

// UTF-8 without a NUL.
bool isText(std::string_view bytes);

void finishLine(std::string& text);

// `isAlone` in a table of one column, which has no separator to go by.
void appendNumberCell(std::string& text, double number, const WriteOptions& options, bool isAlone);

void appendTextCell(std::string& text, std::string_view cell, bool apostrophe, const WriteOptions& options,
                    bool alwaysQuote = false);

// Gives whether any name went without quotes. A marked header cannot be mistaken for a title or for data.
bool appendHeader(std::string& text, std::span<const std::string> names, const WriteOptions& options,
                  bool marked);

} // namespace ash::data
