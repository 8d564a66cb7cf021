// The words that people and programs put into tables in place of data.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace ash::data {

inline bool isDigit(char byte) {
    return static_cast<unsigned char>(byte - '0') < 10;
}

// Of ASCII.
inline bool isLetter(char byte) {
    return static_cast<unsigned char>((byte | 0x20) - 'a') < 26;
}

inline bool isBeyondAscii(char byte) {
    return (byte & 0x80) != 0;
}

template <typename List>
bool isAmong(std::string_view word, const List& list) {
    return std::ranges::find(list, word) != std::end(list);
}

// With small letters for the capitals of ASCII, Latin-1 and Russian.
std::string lowered(std::string_view text);

size_t countWords(std::string_view text);

// What programs write for a value that they lack, such as NA. The empty cell is one.
bool marksMissing(std::string_view cell);

// Whether such a mark can be nothing else, as #N/A. NA is also Namibia, and None a rating.
bool onlyMarksMissing(std::string_view mark);

// Text that was meant to be a number: #DIV/0!, 1O, 1..5.
bool isDamagedNumber(std::string_view cell);

// As under a column's name: %, [kg], USD.
bool isUnit(std::string_view cell);

// What the first cell of a row says about the row.
enum class Label {
    Ordinary,
    Total,     // and nothing else
    Subtotal,  // likewise
    MayBeSum,  // "Total assets"
    MayBeMean, // "Average"
    Note,      // "Source: ...", "Decimals"
};

// `isAlone` if the row has no other cell.
Label readLabel(std::string_view cell, bool isAlone);

} // namespace ash::data
