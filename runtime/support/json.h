// Builds JSON objects while keeping the JSON library, which is slow to compile, in one file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pyre {

class JsonObject {
public:
    JsonObject& string(const char* name, std::string_view value);
    JsonObject& number(const char* name, std::optional<double> value); // null if absent or not finite
    JsonObject& integer(const char* name, uint64_t value);
    JsonObject& boolean(const char* name, bool value);
    JsonObject& object(const char* name, const JsonObject& value);
    JsonObject& array(const char* name, const std::vector<JsonObject>& values);

    // Null for a negative time, which stands for an unknown one.
    JsonObject& seconds(const char* name, double value);

    JsonObject& addFieldsOf(const JsonObject& other);

    // On one line. Bytes that are not UTF-8 are replaced.
    std::string dump() const;

private:
    JsonObject& put(std::string_view name, std::string json);

    // As text, since the library's trees allocate in their destructors, which ends a process without memory.
    std::vector<std::pair<std::string, std::string>> fields;
};

} // namespace pyre
