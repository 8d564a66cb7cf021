#include "tools/pyre/report/packed_run.h"

#include "runtime/support/text.h"
#include "runtime/trace/line.h"

#include <algorithm>

namespace pyre {

namespace {

constexpr size_t kMostDamageListed = 20;

void appendVarint(std::string& bytes, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        bytes += static_cast<char>(number | 0x80);
    bytes += static_cast<char>(number);
}

void appendBase64(std::string& out, std::string_view bytes) {
    constexpr const char* kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes.size(); at += 3) {
        const size_t count = std::min<size_t>(3, bytes.size() - at);
        uint32_t group = 0;
        for (size_t index = 0; index < count; ++index)
            group |= uint32_t{static_cast<uint8_t>(bytes[at + index])} << (16 - 8 * index);
        for (size_t index = 0; index < 4; ++index)
            out += index <= count ? kDigits[group >> (18 - 6 * index) & 63] : '=';
    }
}

std::string fieldsJson(const EventSpec& spec) {
    constexpr const char* kTypes[] = {"number", "text", "numbers", "times"};
    std::vector<std::string> fields;
    fields.reserve(spec.fields.size());
    for (const FieldSpec& field : spec.fields)
        fields.push_back(text(R"(["{}","{}"])", field.name, kTypes[static_cast<size_t>(field.type)]));
    return join(fields, ",");
}

} // namespace

PackedRun::PackedRun(std::string name) : name(std::move(name)) {
    for (const EventSpec& spec : eventSpecs())
        tables.emplace_back().previous.resize(spec.fields.size());
}

uint64_t PackedRun::intern(const std::string& words) {
    const auto [entry, isNew] = places.try_emplace(words, strings.size() + 1);
    if (isNew)
        strings.push_back(&entry->first);
    return entry->second;
}

void PackedRun::add(const Event& event) {
    Table& table = tables[event.spec - eventSpecs().data()];
    ++table.rows;
    const auto put = [&](uint64_t number) { appendVarint(table.bytes, number); };
    for (size_t field = 0; field < event.values.size(); ++field) {
        const FieldValue& value = *event.values[field];
        const FieldType type = event.spec->fields[field].type;
        uint64_t& previous = table.previous[field];
        if (!value.present) {
            put(0);
        } else if (type == FieldType::Number) {
            put(1 + (value.number >= previous ? 2 * (value.number - previous)
                                              : 2 * (previous - value.number) - 1));
            previous = value.number;
        } else if (type == FieldType::Text) {
            if (previous == 0 || *strings[previous - 1] != value.text)
                previous = intern(value.text);
            put(previous);
        } else {
            put(1 + value.numbers.size());
            for (size_t index = 0; index < value.numbers.size(); ++index) {
                if (type == FieldType::Times)
                    put(intern(value.names[index]));
                put(value.numbers[index] + (type == FieldType::Times ? 1 : 0)); // kUnknownTime wraps to zero
            }
        }
    }
}

void PackedRun::noteDamage(uint64_t line, const std::string& why) {
    if (++damaged <= kMostDamageListed)
        firstDamage.push_back(text(R"({{"line":{},"why":{}}})", line, jsonString(why)));
}

uint64_t PackedRun::count(std::string_view kind) const {
    return tables[std::ranges::find(eventSpecs(), kind, &EventSpec::name) - eventSpecs().begin()].rows;
}

void PackedRun::appendJson(std::string& json) const {
    json += text(R"({{"name":{},"damaged":{},"damage":[{}],"strings":["")", jsonString(name), damaged,
                 join(firstDamage, ","));
    for (const std::string* words : strings)
        appendJsonString(json += ',', *words);
    json += R"(],"tables":{)";
    for (size_t index = 0; index < tables.size(); ++index) {
        const EventSpec& spec = eventSpecs()[index];
        json += text(R"({}"{}":{{"rows":{},"fields":[{}],"bytes":")", index > 0 ? "," : "", spec.name,
                     tables[index].rows, fieldsJson(spec));
        appendBase64(json, tables[index].bytes);
        json += "\"}";
    }
    json += "}}";
}

} // namespace pyre
