#include "vm/number_text.h"

#include <catch2/catch.hpp>

#include <bit>
#include <random>

using namespace ash;

namespace {

std::string byPrintf(double number) {
    const bool plain = std::fabs(number) >= 1e-6 && std::fabs(number) < 1e15;
    char buffer[64];
    std::snprintf(buffer, sizeof buffer, plain ? "%.6f" : "%.6e", number);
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

TEST_CASE("text is read as strtod reads it") {
    for (const char* text : {"", "-", " 12px", "+3", "1e999", "-1e-999", "0x1p4", "0x", "1e", ".5", "5.",
                             "inf", "1,5", "4e-324"}) {
        CAPTURE(text);
        CHECK(std::bit_cast<uint64_t>(parseNumber(text)) ==
              std::bit_cast<uint64_t>(std::strtod(text, nullptr)));
    }
}
