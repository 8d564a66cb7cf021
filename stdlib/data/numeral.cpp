#include "stdlib/data/numeral.h"

#include "stdlib/data/vocabulary.h"
#include "vm/number_text.h"
#include "vm/strings.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

namespace ash::data {

namespace {

using Mark = Numeral::Mark;

constexpr uint64_t kLargestExact = uint64_t{1} << 53;
constexpr size_t kMostExactDigits = 19; // that 64 bits hold
constexpr double kPowersOfTen[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                   1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};

// A plus and as many digits as this is a telephone number.
constexpr size_t kShortestTelephone = 8;

size_t countDigits(std::string_view text) {
    return std::ranges::find_if_not(text, isDigit) - text.begin();
}

const char* gatherDigits(const char* at, const char* end, uint64_t& digits) {
    for (; at != end && isDigit(*at); ++at)
        digits = digits * 10 + (*at - '0');
    return at;
}

// Both numbers are exact, so the division rounds once.
double scaled(uint64_t digits, size_t decimals) {
    return static_cast<double>(static_cast<int64_t>(digits)) / kPowersOfTen[decimals];
}

// Without a branch, since signs follow no pattern.
double withSign(double magnitude, bool negative) {
    return std::bit_cast<double>(std::bit_cast<uint64_t>(magnitude) | uint64_t{negative} << 63);
}

struct Digits {
    uint64_t value = 0; // without the mark, and wrapped if there are many
    size_t leading = 0;
    size_t decimals = 0;
};

// Digits, perhaps with a mark among them. A short number is taken from one word, with no branch on its
// length.
Digits gatherNumber(const char* first, const char* end, char decimal) {
    constexpr uint64_t kOnes = 0x0101010101010101;
    if (end - first > 8) {
        uint64_t word = loadBytes<uint64_t>(first) ^ kOnes * '0';
        const uint64_t others = ((word + kOnes * (0x80 - 10)) | word) & kOnes * 0x80;
        const size_t leading = std::countr_zero(others) / 8;
        const bool hasMark = first[leading] == decimal;
        const size_t length = std::countr_zero(others & (others - hasMark)) / 8;
        if (length < 8 && leading > 0) {
            const uint64_t before = (uint64_t{1} << 8 * leading) - 1;
            word = ((word & before) | (word >> 8 & ~before)) << 8 * (8 - (length - hasMark));
            // Neighbours join into numbers of two digits, then four, then eight.
            word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
            word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
            return {(word * 10000 + (word >> 32)) & 0xFFFFFFFF, leading, length - hasMark - leading};
        }
    }
    Digits digits;
    const char* mark = gatherDigits(first, end, digits.value);
    digits.leading = mark - first;
    if (mark != end && *mark == decimal)
        digits.decimals = gatherDigits(mark + 1, end, digits.value) - (mark + 1);
    return digits;
}

bool isExponent(std::string_view text) {
    if (text.size() < 2 || (text[0] | 0x20) != 'e')
        return false;
    text.remove_prefix(text[1] == '-' || text[1] == '+' ? 2 : 1);
    return !text.empty() && countDigits(text) == text.size();
}

// As a security's 12345E105. Programs write an exponent with a sign or after a point, and people after few
// digits.
bool isCode(size_t leading, std::string_view exponent) {
    return isDigit(exponent[1]) && (exponent.size() > 2 ? leading >= 3 : leading >= 4 && exponent[0] == 'E');
}

double nearestTo(std::string_view digits, Mark mark) {
    if (mark != Mark::Comma)
        return parseNumber(digits);
    std::string plain(digits);
    std::ranges::replace(plain, ',', '.');
    return parseNumber(plain);
}

Numeral readWord(std::string_view word) {
    if (word == "nan" || word == "NaN")
        return {std::numeric_limits<double>::quiet_NaN(), Mark::Any};
    if (word == "inf" || word == "Inf" || word == "Infinity")
        return {std::numeric_limits<double>::infinity(), Mark::Any};
    return {};
}

// A space, an apostrophe, or one of their typographic kin, which no decimal mark is mistaken for.
std::string_view groupMarkAt(std::string_view text) {
    for (const std::string_view mark : {",", ".", " ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"})
        if (text.starts_with(mark))
            return mark;
    return {};
}

// 1,234,567.8 and 1.234.567,8 and 1 234, and India's 12,34,567.
Numeral readGrouped(std::string_view text, size_t leading) {
    if (leading == 0 || leading > 3 || text[0] == '0')
        return {};
    std::string plain(text.substr(0, leading));
    text.remove_prefix(leading);
    const std::string_view group = groupMarkAt(text);
    size_t width = 0;
    size_t innerWidth = 0;
    while (!group.empty() && text.starts_with(group)) {
        if (innerWidth != 0 && width != innerWidth)
            return {};
        innerWidth = width;
        text.remove_prefix(group.size());
        width = countDigits(text);
        if (width != 3 && (width != 2 || group != "," || leading == 3))
            return {};
        plain += text.substr(0, width);
        text.remove_prefix(width);
    }
    if (width != 3)
        return {};
    Mark mark = group == "," ? Mark::Point : group == "." ? Mark::Comma : Mark::Any;
    if (!text.empty()) {
        if ((text[0] != '.' && text[0] != ',') || text.size() == 1 ||
            countDigits(text.substr(1)) + 1 != text.size())
            return {};
        mark = text[0] == '.' ? Mark::Point : Mark::Comma;
        plain.append(".").append(text.substr(1));
    }
    const double value = parseNumber(plain);
    return std::isinf(value) ? Numeral{} : Numeral{value, mark};
}

// A version, a date or a network address. The last can also be read as billions.
bool isDotted(std::string_view text, const Numeral& asNumber) {
    if (!std::ranges::all_of(text, [](char byte) { return isDigit(byte) || byte == '.'; }))
        return false;
    const auto dots = std::ranges::count(text, '.');
    if (!asNumber.isNumber() || dots != 3)
        return !asNumber.isNumber() && dots >= 2 && isDigit(text[0]);
    for (auto rest = static_cast<uint64_t>(asNumber.value); rest > 0; rest /= 1000)
        if (rest % 1000 > 255)
            return false;
    return true;
}

[[gnu::noinline]] Numeral readUncommon(std::string_view text, size_t leading) {
    if (leading == 0)
        return readWord(text);
    Numeral numeral = readGrouped(text, leading);
    numeral.isIdentifier = isDotted(text, numeral);
    return numeral;
}

Numeral readUnsigned(std::string_view text, char decimal) {
    const char* const end = text.data() + text.size();
    uint64_t digits = 0;
    const char* at = gatherDigits(text.data(), end, digits);
    const size_t leading = at - text.data();
    size_t decimals = 0;
    char mark = 0;
    if (at != end && (*at == '.' || *at == ',')) {
        mark = *at++;
        decimals = gatherDigits(at, end, digits) - at;
        at += decimals;
    }
    const bool hasExponent = at != end;
    if ((hasExponent && !isExponent({at, end})) || leading + decimals == 0 ||
        (mark == ',' && (leading == 0 || decimals == 0)))
        return readUncommon(text, leading);

    Numeral numeral{0,
                    decimals == 0 ? Mark::Any
                    : mark == '.' ? Mark::Point
                                  : Mark::Comma,
                    leading > 1 && text[0] == '0'};
    if (hasExponent || leading + decimals > kMostExactDigits || digits > kLargestExact) {
        numeral.value = nearestTo(text, numeral.mark);
        numeral.isIdentifier |= mark == 0 && (!hasExponent || isCode(leading, {at, end}));
        return std::isinf(numeral.value) ? Numeral{} : numeral;
    }
    if (decimals == 3 && leading >= 1 && leading <= 3 && text[0] != '0') {
        numeral.mark = Mark::Either;
        decimals = mark == decimal ? 3 : 0;
    }
    numeral.value = scaled(digits, decimals);
    return numeral;
}

} // namespace

Numeral readNumeral(std::string_view cell, char decimal) {
    if (cell.empty())
        return {};
    const char sign = cell[0];
    const bool typographicMinus = cell.starts_with("\u2212");
    cell.remove_prefix(typographicMinus ? 3 : sign == '-' || sign == '+');
    Numeral numeral = readUnsigned(cell, decimal);
    numeral.value = withSign(numeral.value, sign == '-' || typographicMinus);
    if (sign == '+' && cell.size() >= kShortestTelephone && countDigits(cell) == cell.size())
        numeral.isIdentifier = true;
    return numeral;
}

const char* readPlainLine(std::string_view text, char separator, char decimal, std::span<double> numbers) {
    const char* at = text.data();
    const char* const end = at + text.size();
    for (double& number : numbers) {
        const bool follows = &number != numbers.data();
        if (end - at < 2 || (follows && *at != separator))
            return nullptr;
        at += follows;
        const bool negative = *at == '-';
        const char* const first = at + negative;
        const auto [digits, leading, decimals] = gatherNumber(first, end, decimal);
        at = first + leading + decimals + (decimals > 0);
        if (leading == 0 || at == end)
            return nullptr;
        if (leading + decimals <= kMostExactDigits && digits <= kLargestExact && (*at | 0x20) != 'e') {
            number = withSign(scaled(digits, decimals), negative);
            continue;
        }
        const auto [next, error] = std::from_chars(first - negative, end, number);
        if (decimal != '.' || error != std::errc{})
            return nullptr;
        at = next;
    }
    return at != end && (*at == '\n' || *at == '\r') ? at : nullptr;
}

void appendNumeral(std::string& text, double number, char decimal) {
    NumberBuffer buffer;
    std::string_view digits = formatNumber(number, NumberStyle::Exact, buffer);
    // So many plain digits would be taken for an identifier.
    if (std::isfinite(number) && std::fabs(number) > static_cast<double>(kLargestExact))
        digits = {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), number,
                                               std::chars_format::scientific)
                                     .ptr};
    text += digits;
    if (decimal != '.')
        std::replace(text.end() - static_cast<ptrdiff_t>(digits.size()), text.end(), '.', decimal);
}

} // namespace ash::data
