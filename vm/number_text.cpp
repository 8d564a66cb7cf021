#include "vm/number_text.h"

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdint>
#include <cstdlib>

namespace ash {

namespace {

// Drops the fraction's trailing zeros, and then a bare point, keeping any exponent.
char* trimFraction(char* first, char* last) {
    char* exponent = std::find(first, last, 'e');
    char* end = exponent;
    while (end[-1] == '0')
        --end;
    if (end[-1] == '.')
        --end;
    return end == exponent ? last : std::copy(exponent, last, end);
}

int decimalsFor(double magnitude) {
    return magnitude >= 1e-3 || magnitude < 1e-6 ? 6 : magnitude >= 1e-4 ? 7 : magnitude >= 1e-5 ? 8 : 9;
}

} // namespace

std::string_view formatNumber(double number, NumberStyle style, NumberBuffer& buffer) {
    if (std::isnan(number))
        return "nan";
    if (std::isinf(number))
        return number > 0 ? "inf" : "-inf";
    if (number == 0)
        return style == NumberStyle::Exact && std::signbit(number) ? "-0" : "0";

    char* const first = buffer.data();
    char* last = first + buffer.size();
    const double magnitude = std::fabs(number);
    const auto notation = [&](double low, double high) {
        return low <= magnitude && magnitude < high ? std::chars_format::fixed
                                                    : std::chars_format::scientific;
    };
    if (magnitude < 1e15 && static_cast<double>(static_cast<int64_t>(number)) == number)
        last = std::to_chars(first, last, static_cast<int64_t>(number)).ptr;
    else if (style == NumberStyle::Exact)
        last = std::to_chars(first, last, number, notation(1e-4, 1e16)).ptr;
    else
        last = trimFraction(
            first, std::to_chars(first, last, number, notation(1e-6, 1e15), decimalsFor(magnitude)).ptr);
    return {first, last};
}

std::string exactly(double number) {
    NumberBuffer buffer;
    return std::string(formatNumber(number, NumberStyle::Exact, buffer));
}

std::optional<double> tryParseNumber(std::string_view text) {
    // Most text is one plain decimal, which from_chars reads several times as fast.
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc{} && end == text.data() + text.size() && text.back() != ')')
        return number;

    text = text.substr(0, text.find_last_not_of(" \t\n\v\f\r") + 1);
    const bool isHex = text.find_first_of("xX") != std::string_view::npos;
    const auto isDigit = [&](size_t i) {
        return i < text.size() && ((text[i] >= '0' && text[i] <= '9') ||
                                   (isHex && (text[i] | 0x20) >= 'a' && (text[i] | 0x20) <= 'f'));
    };
    std::string digits;
    for (size_t i = 0; i < text.size(); ++i)
        if (text[i] != '_' || !isDigit(i - 1) || !isDigit(i + 1))
            digits += text[i];
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    char* stop = nullptr;
    number = strtod_l(digits.c_str(), &stop, plain);
    // C also reads "nan(anything)".
    const bool isWhole = !digits.empty() && stop == digits.c_str() + digits.size() && digits.back() != ')';
    return isWhole ? std::optional(number) : std::nullopt;
}

} // namespace ash
