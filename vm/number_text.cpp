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
        last = trimFraction(first, std::to_chars(first, last, number, notation(1e-6, 1e15), 6).ptr);
    return {first, last};
}

double parseNumber(std::string_view text) {
    // Most text is one plain decimal, which from_chars reads several times as fast.
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc{} && end == text.data() + text.size())
        return number;
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    return strtod_l(std::string(text).c_str(), nullptr, plain);
}

} // namespace ash
