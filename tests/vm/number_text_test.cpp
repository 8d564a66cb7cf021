#include "vm/number_text.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>

using namespace ash;

namespace {

std::string byPrintf(double number) {
    const bool plain = std::fabs(number) >= 1e-6 && std::fabs(number) < 1e15;
    char buffer[64];
    const int decimals =
        plain ? std::max(6, 3 - static_cast<int>(std::floor(std::log10(std::fabs(number))))) : 6;
    std::snprintf(buffer, sizeof buffer, plain ? "%.*f" : "%.*e", decimals, number);
    std::string text = buffer;
    size_t end = std::min(text.find('e'), text.size());
    while (text[end - 1] == '0')
        text.erase(--end, 1);
    if (text[end - 1] == '.')
        text.erase(end - 1, 1);
    return text;
}

} // namespace

TEST_CASE("numbers print as printf rounds them, and exact text reads back to the same bits") {
    std::mt19937_64 random(1);
    NumberBuffer buffer;
    for (int i = 0; i < 50000; ++i) {
        const double number =
            i % 2 ? std::bit_cast<double>(random())
                  : std::ldexp(static_cast<double>(static_cast<int64_t>(random()) >> i % 60), -(i % 31));
        if (!std::isfinite(number) || number == 0)
            continue;
        REQUIRE(std::string(formatNumber(number, NumberStyle::Rounded, buffer)) == byPrintf(number));
        REQUIRE(parseNumber(formatNumber(number, NumberStyle::Exact, buffer)) == number);
    }
}

TEST_CASE("a number is read as strtod reads it, but only if it is the whole text") {
    for (const char* text :
         {" 12\r\n", "+3", "1e999", "-1e-999", "0x1p4", "-0XfF", ".5", "5.", "inf", "4e-324"}) {
        CAPTURE(text);
        CHECK(std::bit_cast<uint64_t>(tryParseNumber(text).value_or(7)) ==
              std::bit_cast<uint64_t>(std::strtod(text, nullptr)));
    }
    CHECK(tryParseNumber("1_000.000_5") == 1000.0005);
    CHECK(tryParseNumber("0xF_F") == 255);
    for (const char* text : {"", " ", "-", "12px", "0x", "1e", "1,5", "1 000", "1%", "$1", "_1", "1_", "1__0",
                             "1_e3", "--1", "1.2.3", "nan(1)", "info", "2024-01-31"}) {
        CAPTURE(text);
        CHECK(!tryParseNumber(text));
    }
    CHECK(!tryParseNumber({"1\0", 2}));
}
