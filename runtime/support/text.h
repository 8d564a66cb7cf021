// Text for people and for files. Nothing here depends on the locale.
#pragma once

#include <charconv>
#include <fmt/core.h>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pyre {

std::string formatArguments(fmt::string_view pattern, fmt::format_args arguments);

template <typename... Arguments>
std::string text(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    return formatArguments(pattern, fmt::make_format_args(arguments...));
}

// Such as "1.25 ms", or "unknown" if negative.
std::string durationText(double seconds);

// Such as "3.20 G".
std::string magnitudeText(double value);

std::vector<std::string_view> split(std::string_view whole, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// Left-aligned columns, each line indented by two spaces and ended by a newline.
std::string tableText(const std::vector<std::vector<std::string>>& rows);

// Nothing unless the whole of `digits` is one number.
template <typename Number>
std::optional<Number> parseNumber(std::string_view digits) {
    Number value{};
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size())
        return std::nullopt;
    return value;
}

} // namespace pyre
