// Numbers as spreadsheets write them: with either decimal mark, and with their thousands set apart.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ash::data {

struct Numeral {
    // Which decimal mark the cell makes sense with.
    enum class Mark : uint8_t {
        NotANumber,
        Any,   // 12, 1 234
        Point, // 1.5, 1,234,567
        Comma, // 1,5, 1.234,5
        Either // 1.234 and 1,234, whose value depends on it
    };

    double value = 0;
    Mark mark = Mark::NotANumber;
    bool isIdentifier = false; // as a number it would lose something: 007, 10.0.0.1, 12345E105

    bool isNumber() const { return mark != Mark::NotANumber; }
};

// The cell has no space around it. `decimal` settles the value of an Either.
Numeral readNumeral(std::string_view cell, char decimal = '.');

// Reads a line of nothing but plain numbers, which is much faster than cell by cell. Gives where the line
// ends, or null for any other line. A `decimal` of 0 allows only whole numbers.
const char* readPlainLine(std::string_view text, char separator, char decimal, std::span<double> numbers);

// The shortest text that readNumeral takes back to the same bits.
void appendNumeral(std::string& text, double number, char decimal = '.');

// Whether it is a number in a file whose decimal mark is known, or may not be.
inline bool fits(const Numeral& numeral, std::optional<char> decimal) {
    return numeral.isNumber() &&
           !(decimal && numeral.mark == (*decimal == '.' ? Numeral::Mark::Comma : Numeral::Mark::Point));
}

} // namespace ash::data
