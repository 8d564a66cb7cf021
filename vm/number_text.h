// Numbers to text and back, the same in every locale.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace ash {

enum class NumberStyle {
    Rounded, // as `say` prints: six decimals, or as many as give four significant digits
    Exact,   // the shortest digits that read back to the same bits
};

using NumberBuffer = std::array<char, 48>;

// The text lies in `buffer`, or is a literal.
std::string_view formatNumber(double number, NumberStyle style, NumberBuffer& buffer);

// With every digit, for a message.
std::string exactly(double number);

// A decimal or hex number, inf or nan, which is all of `text` but for space around it. A `_` may stand
// between two digits.
std::optional<double> tryParseNumber(std::string_view text);

// For text that is known to be such a number.
inline double parseNumber(std::string_view text) {
    return tryParseNumber(text).value_or(0);
}

} // namespace ash
