#include "stdlib/option_map.h"

#include "vm/suggest.h"
#include "vm/text.h"

#include <algorithm>
#include <strings.h>

namespace ash {

namespace {

using NameList = std::span<const std::string_view>;

void appendNames(std::string& list, NameList names) {
    for (const std::string_view name : names)
        list += (list.empty() ? "" : ", ") + inQuotes(name);
}

void requireKnown(std::string_view key, NameList known, NameList alsoKnown) {
    Suggester suggester(key);
    std::string list;
    for (const NameList names : {known, alsoKnown})
        if (std::ranges::find(names, key) != names.end())
            return;
    for (const NameList names : {known, alsoKnown}) {
        appendNames(list, names);
        for (const std::string_view name : names)
            suggester.consider(name);
    }
    throw Refusal{"there is no option " + inQuotes(key) +
                  (suggester.best().empty() ? "; there are " + list
                                            : "; did you mean " + inQuotes(suggester.best()) + "?")};
}

} // namespace

OptionMap::OptionMap(Value map, Names known, NameList alsoKnown) : map(map) {
    if (map.isNone())
        return;
    if (!map.isMap())
        throw Refusal{"the options are " + describe(map) + ", not a map"};
    map.map()->forEach([&](String* key, Value) { requireKnown(key->view(), known, alsoKnown); });
}

Value OptionMap::operator[](std::string_view name) const {
    Value found = Value::none();
    if (map.isMap())
        map.map()->forEach([&](String* key, Value value) { found = key->view() == name ? value : found; });
    return found;
}

void OptionMap::refuse(std::string_view name, const std::string& wanted) const {
    throw Refusal{"the option " + inQuotes(name) + " is " + describe((*this)[name]) + ", not " + wanted};
}

std::optional<bool> OptionMap::flag(std::string_view name) const {
    const Value value = (*this)[name];
    if (!value.isNone() && !value.isBoolean())
        refuse(name, "yes or no");
    return value.isNone() ? std::nullopt : std::optional(value.truth());
}

std::optional<double> OptionMap::number(std::string_view name) const {
    const Value value = (*this)[name];
    if (!value.isNone() && !value.isNumber())
        refuse(name, "a number");
    return value.isNone() ? std::nullopt : std::optional(value.number());
}

std::optional<size_t> OptionMap::whole(std::string_view name, size_t least, size_t most) const {
    const Value value = (*this)[name];
    if (value.isNone())
        return std::nullopt;
    const double number = value.number();
    if (!(number >= static_cast<double>(least) && number <= static_cast<double>(most)) ||
        static_cast<double>(static_cast<size_t>(number)) != number)
        refuse(name, "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
    return static_cast<size_t>(number);
}

std::optional<std::string_view> OptionMap::text(std::string_view name) const {
    const Value value = (*this)[name];
    if (!value.isNone() && !value.isString())
        refuse(name, "a string");
    return value.isNone() ? std::nullopt : std::optional(value.string()->view());
}

std::optional<size_t> OptionMap::choice(std::string_view name, Names choices) const {
    const Value value = (*this)[name];
    if (value.isNone())
        return std::nullopt;
    const auto* found = std::ranges::find_if(choices, [&](std::string_view choice) {
        return value.isString() && value.string()->length == choice.size() &&
               strncasecmp(value.string()->bytes, choice.data(), choice.size()) == 0;
    });
    if (found != choices.end())
        return found - choices.begin();
    std::string list;
    appendNames(list, choices);
    refuse(name, "one of " + list);
}

} // namespace ash
