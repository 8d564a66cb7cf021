// Numbers to text and back, the same in every locale.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace ash {

enum class NumberStyle {
    Rounded, // as `say` prints: six decimals at most
    Exact,   // the shortest digits that read back to the same bits
};

using NumberBuffer = std::array<char, 48>;

// The text lies in `buffer`, or is a literal.
std::string_view formatNumber(double number, NumberStyle style, NumberBuffer& buffer);

// As C's strtod reads the start of `text`; 0 if there is no number.
double parseNumber(std::string_view text);

} // namespace ash
