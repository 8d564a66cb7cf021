// The options that an error recommends, written so that they can be pasted into the call.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace ash::data {

// Whole, unlike inQuotes.
std::string literal(std::string_view text);

class Advice {
public:
    // The value is in Ash's syntax.
    Advice& with(std::string_view option, std::string_view value);
    Advice& with(std::string_view option, size_t value) { return with(option, std::to_string(value)); }
    Advice& withList(std::string_view option, std::span<const std::string> values);
    Advice& withWords(std::string_view option, std::span<const std::string> words);

    bool isEmpty() const { return entries.empty(); }
    std::string text() const { return "{" + entries + "}"; }

private:
    std::string entries;
};

} // namespace ash::data
