// The events of a trace (docs/internals/formats.md). This one table drives the checking of lines, the
// columns that the page gets, and the Trace Event export.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pyre {

enum class FieldType : uint8_t {
    Number, // whole, from 0 to 2^53
    Text,
    Numbers, // an array
    Times,   // an object of numbers and nulls
};

struct FieldSpec {
    std::string_view name;
    FieldType type;
    bool required = false;
};

struct EventSpec {
    std::string_view name;
    std::vector<FieldSpec> fields;
};

// The header comes first.
std::span<const EventSpec> eventSpecs();

constexpr uint64_t kUnknownTime = UINT64_MAX;

struct FieldValue {
    bool present = false;
    uint64_t number = 0;
    std::string text;
    std::vector<uint64_t> numbers;  // of Numbers and Times
    std::vector<std::string> names; // of Times
};

// One sound line.
struct Event {
    const EventSpec* spec = nullptr;
    std::vector<const FieldValue*> values; // one for each of the spec's fields

    // An absent value if the event has no such field.
    const FieldValue& operator[](std::string_view name) const;
};

} // namespace pyre
