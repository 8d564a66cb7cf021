#include "stdlib/data/advice.h"

#include <vector>

namespace ash::data {

std::string literal(std::string_view text) {
    constexpr std::string_view kEscaped = "\"\\\n\r\t";
    std::string quoted = "\"";
    for (const char byte : text)
        if (const size_t which = kEscaped.find(byte); which != std::string_view::npos)
            quoted += {'\\', "\"\\nrt"[which]};
        else
            quoted += static_cast<unsigned char>(byte) < ' ' ? '?' : byte;
    return quoted + '"';
}

Advice& Advice::with(std::string_view option, std::string_view value) {
    entries.append(entries.empty() ? "" : ", ").append(literal(option)).append(": ").append(value);
    return *this;
}

Advice& Advice::withList(std::string_view option, std::span<const std::string> values) {
    std::string list;
    for (const std::string& value : values)
        list.append(list.empty() ? "" : ", ").append(value);
    return with(option, "[" + list + "]");
}

Advice& Advice::withWords(std::string_view option, std::span<const std::string> words) {
    std::vector<std::string> literals;
    literals.reserve(words.size());
    for (const std::string& word : words)
        literals.push_back(literal(word));
    return withList(option, literals);
}

} // namespace ash::data
