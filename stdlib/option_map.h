// The map of options that ends a call. Whatever is wrong with it throws a Refusal.
#pragma once

#include "stdlib/arguments.h"
#include "vm/text.h"

#include <optional>

namespace ash {

class OptionMap {
public:
    using Names = std::initializer_list<std::string_view>;

    // None stands for no options.
    OptionMap(Value map, Names known, std::span<const std::string_view> alsoKnown = {});

    // None if it was not given.
    Value operator[](std::string_view name) const;

    std::optional<bool> flag(std::string_view name) const;
    std::optional<double> number(std::string_view name) const;
    std::optional<size_t> whole(std::string_view name, size_t least, size_t most) const;
    std::optional<std::string_view> text(std::string_view name) const;

    // The position of its value among the choices, whatever the case of its letters.
    std::optional<size_t> choice(std::string_view name, Names choices) const;

    [[noreturn]] void refuse(std::string_view name, const std::string& wanted) const;

private:
    Value map;
};

// With or without a map of options after them.
template <Type... kTypes>
bool matchesWithOptions(Arguments args) {
    return matches<kTypes...>(args) || matches<kTypes..., kMap>(args);
}

// The argument at that position, or none.
inline Value argumentOrNone(Arguments arguments, size_t position) {
    return position < arguments.size() ? arguments[position] : Value::none();
}

} // namespace ash
