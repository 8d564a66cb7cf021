// format(template, values...). A field is {[position][:[[fill]align][sign][0][width][,][.digits][type]]}.
#include "stdlib/format.h"

#include "stdlib/utf8.h"
#include "vm/limits.h"
#include "vm/memory_limit.h"
#include "vm/text.h"
#include "vm/vm.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

namespace ash {

namespace {

struct Field {
    std::optional<size_t> position;
    std::string_view fill;
    char align = 0;
    char sign = 0;
    bool padsWithZeros = false;
    size_t width = 0;
    bool groups = false;
    std::optional<size_t> digits;
    char type = 0;
};

class FieldParser {
public:
    // With its braces.
    explicit FieldParser(std::string_view written)
        : written(written), rest(written.substr(1, written.size() - 2)) {}

    Field parse() {
        Field field;
        field.position = number(SIZE_MAX);
        if (oneOf(":")) {
            const std::string_view fill = firstCharacters(rest, 1);
            if (rest.size() > fill.size() && std::string_view("<>^").find(rest[fill.size()]) != rest.npos) {
                field.fill = fill;
                rest.remove_prefix(fill.size());
            }
            field.align = oneOf("<>^");
            field.sign = oneOf("+ ");
            field.padsWithZeros = oneOf("0") != 0;
            field.width = number(kMaxFormatWidth).value_or(0);
            field.groups = oneOf(",") != 0;
            if (oneOf(".")) {
                field.digits = number(kMaxFormatWidth);
                if (!field.digits)
                    refuse();
            }
            field.type = oneOf("feg%dxs");
        }
        if (!rest.empty() || (field.digits && (field.type == 'd' || field.type == 'x')))
            refuse();
        return field;
    }

private:
    [[noreturn]] void refuse() const {
        throw Refusal{inQuotes(written) +
                      " is not a field such as {}, {:.2f} or {:>10}; write {{ and }} for plain braces"};
    }

    char oneOf(std::string_view choices) {
        if (rest.empty() || choices.find(rest[0]) == choices.npos)
            return 0;
        const char found = rest[0];
        rest.remove_prefix(1);
        return found;
    }

    std::optional<size_t> number(size_t most) {
        size_t value = 0;
        const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
        if (end == rest.data())
            return std::nullopt;
        if (error != std::errc{} || value > most)
            throw Refusal{"a number in " + inQuotes(written) + " is above " +
                          std::to_string(kMaxFormatWidth)};
        rest.remove_prefix(end - rest.data());
        return value;
    }

    std::string_view written;
    std::string_view rest;
};

std::string withDigits(double magnitude, std::chars_format notation, size_t digits) {
    constexpr size_t kLongestWholePart = 320;
    std::string text(kLongestWholePart + digits, '\0');
    text.resize(
        std::to_chars(text.data(), text.data() + text.size(), magnitude, notation, static_cast<int>(digits))
            .ptr -
        text.data());
    return text;
}

std::string digitsOf(double magnitude, const Field& field, std::string_view written) {
    NumberBuffer buffer;
    if (!std::isfinite(magnitude) || (!field.type && !field.digits))
        return std::string(formatNumber(magnitude, NumberStyle::Rounded, buffer));
    const size_t digits = field.digits.value_or(6);
    if ((field.type == 'd' || field.type == 'x') &&
        (std::floor(magnitude) != magnitude || (field.type == 'x' && magnitude >= 0x1p64)))
        throw Refusal{inQuotes(written) + " needs a whole number" +
                      (field.type == 'x' ? " below 2^64" : "; {:.0f} rounds")};
    switch (field.type) {
    case 'e': return withDigits(magnitude, std::chars_format::scientific, digits);
    case 'g': return withDigits(magnitude, std::chars_format::general, digits);
    case '%': return withDigits(magnitude * 100, std::chars_format::fixed, digits) + "%";
    case 'd': return withDigits(magnitude, std::chars_format::fixed, 0);
    case 'x':
        return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(),
                                             static_cast<uint64_t>(magnitude), 16)
                                   .ptr};
    default: return withDigits(magnitude, std::chars_format::fixed, digits);
    }
}

std::string numberText(double number, const Field& field, std::string_view written) {
    std::string text = digitsOf(std::fabs(number), field, written);
    // What rounds to zero has no minus, as `say` has none for -0.
    const size_t mantissaEnd = field.type == 'x' ? text.npos : text.find('e');
    const bool isZero = text.find_first_not_of("0.%") >= mantissaEnd;
    if (field.groups && field.type != 'x')
        text = withThousands(std::move(text));
    const std::string sign = number < 0 && !isZero ? "-" : field.sign ? std::string(1, field.sign) : "";
    if (field.padsWithZeros && !field.align && std::isfinite(number) &&
        sign.size() + text.size() < field.width)
        text.insert(0, field.width - sign.size() - text.size(), '0');
    return sign + text;
}

void appendField(std::string& result, Value value, const Field& field, std::string_view written) {
    const bool isNumeric = value.isNumber() && field.type != 's';
    std::string text;
    if (isNumeric)
        text = numberText(value.number(), field, written);
    else if ((field.type && field.type != 's') || field.sign || field.groups)
        throw Refusal{inQuotes(written) + " needs a number, and was given " + describe(value)};
    else if (!appendText(text, value, NumberStyle::Rounded))
        throw Interruption{};
    else if (field.digits)
        text.resize(firstCharacters(text, *field.digits).size());

    const size_t spare = field.width - std::min(field.width, countCharacters(text));
    const char align = field.align ? field.align : isNumeric ? '>' : '<';
    const size_t before = align == '>' ? spare : align == '^' ? spare / 2 : 0;
    const std::string_view fill = !field.fill.empty()                  ? field.fill
                                  : field.padsWithZeros && field.align ? "0"
                                                                       : " ";
    for (size_t i = 0; i <= spare; ++i)
        result += i == before ? text : fill;
    if (result.size() > kMaxStringBytes)
        passLimit(MemoryLimit::String);
}

} // namespace

std::string withThousands(std::string digits) {
    const size_t first = digits.starts_with('-');
    for (size_t end = std::min(digits.find_first_not_of("0123456789", first), digits.size()); end > first + 3;
         end -= 3)
        digits.insert(end - 3, 1, ',');
    return digits;
}

std::string formatValues(std::string_view pattern, Arguments values) {
    std::string result;
    size_t next = 0;
    bool byPosition = false;
    for (std::string_view rest = pattern; !rest.empty();) {
        const size_t brace = std::min(rest.find_first_of("{}"), rest.size());
        result += rest.substr(0, brace);
        rest.remove_prefix(brace);
        if (rest.starts_with("{{") || rest.starts_with("}}")) {
            result += rest[0];
            rest.remove_prefix(2);
        } else if (!rest.empty()) {
            const size_t closing = rest.find('}');
            if (closing == 0 || closing == rest.npos)
                throw Refusal{"the brace at " + inQuotes(rest) +
                              " has no partner; write {{ and }} for plain braces"};
            const std::string_view written = rest.substr(0, closing + 1);
            const Field field = FieldParser(written).parse();
            byPosition = byPosition || field.position;
            const size_t position = field.position ? *field.position : next++;
            if (position >= values.size())
                throw Refusal{inQuotes(pattern) + " needs more than the " + counted(values.size(), "value") +
                              " after it"};
            appendField(result, values[position], field, written);
            rest.remove_prefix(written.size());
        }
    }
    if (!byPosition && next < values.size())
        throw Refusal{inQuotes(pattern) + " has " + counted(next, "field") + " for " +
                      counted(values.size(), "value") + "; a field looks like {} or {:8.2f}"};
    return result;
}

} // namespace ash
