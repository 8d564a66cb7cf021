#include "tools/pyre/report/line_parser.h"

#include "runtime/support/text.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace pyre {

namespace {

using Json = nlohmann::json;

constexpr uint64_t kLargestNumber = uint64_t{1} << 53;
constexpr size_t kMostFields = 256;

const char* describe(FieldType type) {
    switch (type) {
    case FieldType::Number: return "a whole number from 0 to 2^53";
    case FieldType::Text: return "a string";
    case FieldType::Numbers: return "an array of whole numbers";
    case FieldType::Times: return "an object of times";
    }
    return "";
}

} // namespace

// The members in snake case are those of nlohmann's SAX interface.
class LineParser::Collector {
public:
    struct Field {
        std::string name;
        std::optional<FieldType> type; // none if it is of no type that the schema has
        FieldValue value;
    };

    void reset() { count = depth = 0; }

    const Field* find(std::string_view name) const {
        const auto end = fields.begin() + static_cast<ptrdiff_t>(count);
        const auto found =
            std::find_if(fields.begin(), end, [&](const Field& one) { return one.name == name; });
        return found == end || !found->value.present ? nullptr : &*found;
    }

    bool key(std::string_view name) {
        if (depth > 1) {
            latest().value.names.emplace_back(name);
            return true;
        }
        if (count == fields.size())
            fields.emplace_back();
        Field& field = fields[count++];
        field.name = name;
        field.type.reset();
        field.value.present = true;
        field.value.numbers.clear();
        field.value.names.clear();
        return count < kMostFields;
    }

    bool number_unsigned(uint64_t number) {
        if (depth == 0 || number > kLargestNumber)
            return other();
        if (depth == 1) {
            latest().type = FieldType::Number;
            latest().value.number = number;
        } else {
            latest().value.numbers.push_back(number);
        }
        return true;
    }

    bool string(std::string_view words) {
        if (depth != 1)
            return other();
        latest().type = FieldType::Text;
        latest().value.text = words;
        return true;
    }

    bool null() {
        if (depth == 1)
            latest().value.present = false;
        else if (depth == 2 && latest().type == FieldType::Times)
            latest().value.numbers.push_back(kUnknownTime);
        else
            return other();
        return true;
    }

    bool start_object(size_t) { return depth == 0 ? (depth = 1, true) : open(FieldType::Times); }
    bool start_array(size_t) { return depth > 0 && open(FieldType::Numbers); }
    bool end_object() { return end_array(); }
    bool end_array() {
        --depth;
        return true;
    }

    bool boolean(bool) { return other(); }
    bool number_integer(int64_t) { return other(); }
    bool number_float(double, const std::string&) { return other(); }
    bool binary(Json::binary_t&) { return other(); }
    static bool parse_error(size_t, const std::string&, const Json::exception&) { return false; }

private:
    Field& latest() { return fields[count - 1]; }

    bool open(FieldType type) {
        latest().type = ++depth == 2 ? std::optional(type) : std::nullopt;
        return true;
    }

    bool other() {
        if (depth > 0)
            latest().type.reset();
        return depth > 0;
    }

    std::vector<Field> fields;
    size_t count = 0, depth = 0;
};

// Nearly every line is an object of small numbers, plain ASCII strings, and one object of times, without any
// spaces. This reads those several times as fast as the library. False for any other line, sound or not.
class LineParser::Shortcut {
public:
    Shortcut(std::string_view line, Collector& into) : rest(line), into(into) {}

    bool read() { return take('{') && object(false) && rest.empty(); }

private:
    bool take(char wanted) {
        const bool found = rest.starts_with(wanted);
        rest.remove_prefix(found ? 1 : 0);
        return found;
    }

    // These two after the opening character.
    std::optional<std::string_view> string() {
        const auto plain = [](uint8_t byte) {
            return byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
        };
        const std::string_view words(rest.begin(), std::ranges::find_if_not(rest, plain));
        rest.remove_prefix(words.size());
        return take('"') ? std::optional(words) : std::nullopt;
    }

    bool object(bool nested) {
        into.start_object(0);
        do {
            const std::optional<std::string_view> name = take('"') ? string() : std::nullopt;
            if (!name || !into.key(*name) || !take(':') || !value(nested))
                return false;
        } while (take(','));
        return take('}') && into.end_object();
    }

    bool value(bool nested) {
        if (take('"')) {
            const std::optional<std::string_view> words = string();
            return words && into.string(*words);
        }
        if (take('{'))
            return !nested && object(true);
        if (take('n'))
            return take('u') && take('l') && take('l') && into.null();
        uint64_t number = 0;
        const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
        if (error != std::errc() || (rest.front() == '0' && end - rest.data() > 1))
            return false;
        rest.remove_prefix(end - rest.data());
        return into.number_unsigned(number);
    }

    std::string_view rest;
    Collector& into;
};

LineParser::LineParser() : collector(std::make_unique<Collector>()) {}
LineParser::~LineParser() = default;

std::string LineParser::parse(std::string_view line, Event& event) {
    collector->reset();
    if (!Shortcut(line, *collector).read()) {
        collector->reset();
        // The library takes a zero byte for the end of its input.
        if (line.find('\0') != std::string_view::npos ||
            !Json::sax_parse(line.data(), line.data() + line.size(), collector.get()))
            return "it is not a whole JSON object";
    }
    const Collector::Field* kind = collector->find("event");
    if (!kind || kind->type != FieldType::Text)
        return "it names no event";
    const std::span<const EventSpec> specs = eventSpecs();
    const auto spec = std::ranges::find(specs, kind->value.text, &EventSpec::name);
    event.spec = spec == specs.end() ? nullptr : &*spec;
    event.values.clear();
    if (!event.spec)
        return {};
    static const FieldValue absent;
    for (const FieldSpec& wanted : spec->fields) {
        const Collector::Field* field = collector->find(wanted.name);
        if (!field && wanted.required)
            return text("the {} lacks '{}'", spec->name, wanted.name);
        if (field && field->type != wanted.type)
            return text("the {}'s '{}' is not {}", spec->name, wanted.name, describe(wanted.type));
        event.values.push_back(field ? &field->value : &absent);
    }
    return {};
}

} // namespace pyre
