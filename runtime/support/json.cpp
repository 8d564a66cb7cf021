#include "runtime/support/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace pyre {

namespace {

using Json = nlohmann::json;

std::string scalarText(const Json& scalar) {
    return scalar.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace

JsonObject& JsonObject::put(std::string_view name, std::string json) {
    const auto known = std::ranges::find_if(fields, [&](const auto& field) { return field.first == name; });
    if (known == fields.end())
        fields.emplace_back(name, std::move(json));
    else
        known->second = std::move(json);
    return *this;
}

JsonObject& JsonObject::string(const char* name, std::string_view value) {
    return put(name, scalarText(std::string(value)));
}

JsonObject& JsonObject::number(const char* name, std::optional<double> value) {
    return put(name, scalarText(value ? Json(*value) : Json()));
}

JsonObject& JsonObject::integer(const char* name, uint64_t value) {
    return put(name, std::to_string(value));
}

JsonObject& JsonObject::boolean(const char* name, bool value) {
    return put(name, value ? "true" : "false");
}

JsonObject& JsonObject::object(const char* name, const JsonObject& value) {
    return put(name, value.dump());
}

JsonObject& JsonObject::array(const char* name, const std::vector<JsonObject>& values) {
    std::string list = "[";
    for (const JsonObject& value : values)
        list.append(list.size() > 1 ? "," : "").append(value.dump());
    return put(name, std::move(list) + ']');
}

JsonObject& JsonObject::seconds(const char* name, double value) {
    return number(name, value < 0 ? std::nullopt : std::optional(value));
}

JsonObject& JsonObject::addFieldsOf(const JsonObject& other) {
    for (const auto& [name, json] : other.fields)
        put(name, json);
    return *this;
}

std::string JsonObject::dump() const {
    std::string all = "{";
    for (const auto& [name, json] : fields)
        all.append(all.size() > 1 ? "," : "").append(scalarText(name)).append(":").append(json);
    return std::move(all) + '}';
}

} // namespace pyre
