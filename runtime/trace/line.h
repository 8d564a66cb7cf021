// One line of a trace (docs/trace.md). JsonObject would take several microseconds over each, and would bring
// its library into every executable.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace pyre {

// Raised when a reader of the previous version would misread a trace. New events and fields do not raise it.
constexpr uint64_t kTraceVersion = 1;

// With its quotes. Bytes that are not UTF-8 are replaced.
void appendJsonString(std::string& out, std::string_view words);
std::string jsonString(std::string_view words);

void appendNumber(std::string& out, uint64_t number);

class TraceLine {
public:
    explicit TraceLine(std::string_view event);

    TraceLine& string(std::string_view name, std::string_view value);
    TraceLine& number(std::string_view name, uint64_t value);
    TraceLine& numbers(std::string_view name, std::span<const uint32_t> values);
    TraceLine& json(std::string_view name, std::string_view value);

    // Leaves the field out if the value is empty.
    TraceLine& remark(std::string_view name, std::string_view value) {
        return value.empty() ? *this : string(name, value);
    }

    // Without the closing brace.
    const std::string& text() const { return out; }

private:
    std::string& field(std::string_view name);

    std::string out;
};

} // namespace pyre
