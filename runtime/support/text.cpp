#include "runtime/support/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace pyre {

namespace {

std::string threeDigits(double value) {
    return text("{:.{}f}", value, value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);
}

} // namespace

std::string formatArguments(fmt::string_view pattern, fmt::format_args arguments) {
    return fmt::vformat(pattern, arguments);
}

std::string durationText(double seconds) {
    if (seconds < 0)
        return "unknown";
    for (const char* unit : {" s", " ms", " us"}) {
        if (seconds >= 0.9995)
            return threeDigits(seconds) + unit;
        seconds *= 1000;
    }
    return threeDigits(seconds) + " ns";
}

std::string magnitudeText(double value) {
    for (const char* prefix : {" ", " k", " M", " G"}) {
        if (value < 999.5)
            return threeDigits(value) + prefix;
        value /= 1000;
    }
    return threeDigits(value) + " T";
}

std::vector<std::string_view> split(std::string_view whole, char separator) {
    std::vector<std::string_view> parts;
    for (size_t end; (end = whole.find(separator)) != std::string_view::npos; whole.remove_prefix(end + 1))
        parts.push_back(whole.substr(0, end));
    parts.push_back(whole);
    return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    std::string joined;
    for (const std::string& part : parts) {
        if (&part != parts.data())
            joined += separator;
        joined += part;
    }
    return joined;
}

std::string tableText(const std::vector<std::vector<std::string>>& rows) {
    std::vector<size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], row[column].size());
    }
    std::string table;
    for (const auto& row : rows) {
        for (size_t column = 0; column < row.size(); ++column)
            table += text("  {:{}}", row[column], widths[column]);
        table.erase(table.find_last_not_of(' ') + 1);
        table += '\n';
    }
    return table;
}

} // namespace pyre
