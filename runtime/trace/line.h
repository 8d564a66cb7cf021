// One line of a trace (docs/internals/formats.md). JsonObject would take microseconds over each, and bring
// its library into every executable.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pyre {

// Raised when a reader of the previous version would misread a trace. New events and fields do not raise it.
constexpr uint64_t kTraceVersion = 1;

// With its quotes. Bytes that are not UTF-8 are replaced.
void appendJsonString(std::string& out, std::string_view words);
std::string jsonString(std::string_view words);

void appendNumber(std::string& out, uint64_t number);

// A line of a script. Files count from 0 here and from 1 in a trace; lines count from 1.
struct SourcePlace {
    uint32_t file = 0;
    uint32_t line = 0; // 0 if there is none
};

class TraceLine {
public:
    explicit TraceLine(std::string_view event);

    TraceLine& string(std::string_view name, std::string_view value);
    TraceLine& number(std::string_view name, uint64_t value);
    TraceLine& numbers(std::string_view name, std::span<const uint32_t> values);
    TraceLine& object(std::string_view name, std::string_view members); // as JSON, without braces

    // Leaves the field out if the value is empty.
    TraceLine& remark(std::string_view name, std::string_view value) {
        return value.empty() ? *this : string(name, value);
    }

    TraceLine& place(SourcePlace where) {
        return where.line == 0 ? *this : number("file", where.file + 1).number("line", where.line);
    }

    // Without the closing brace.
    const std::string& text() const { return out; }

private:
    std::string& field(std::string_view name);

    std::string out;
};

// One stage of compiled code, with the origin of each of its lines.
class CodeListing {
public:
    explicit CodeListing(std::string stage) : stage(std::move(stage)) {}

    void add(std::string_view line, SourcePlace origin);
    TraceLine event(std::string_view unit) const;

private:
    std::string stage, text;
    std::vector<uint32_t> files, lines;
};

} // namespace pyre
