#include "runtime/support/json.h"

#include <nlohmann/json.hpp>

namespace pyre {

using Json = nlohmann::ordered_json;

JsonObject::JsonObject() : fields(std::make_unique<Json>(Json::value_t::object)) {}
JsonObject::JsonObject(const JsonObject& other) : fields(std::make_unique<Json>(*other.fields)) {}
JsonObject::~JsonObject() = default;

JsonObject& JsonObject::string(const char* name, std::string_view value) {
    (*fields)[name] = std::string(value);
    return *this;
}

JsonObject& JsonObject::number(const char* name, std::optional<double> value) {
    (*fields)[name] = value ? Json(*value) : Json();
    return *this;
}

JsonObject& JsonObject::integer(const char* name, uint64_t value) {
    (*fields)[name] = value;
    return *this;
}

JsonObject& JsonObject::boolean(const char* name, bool value) {
    (*fields)[name] = value;
    return *this;
}

JsonObject& JsonObject::object(const char* name, const JsonObject& value) {
    (*fields)[name] = *value.fields;
    return *this;
}

JsonObject& JsonObject::array(const char* name, const std::vector<JsonObject>& values) {
    Json& list = (*fields)[name] = Json(Json::value_t::array);
    for (const JsonObject& value : values)
        list.push_back(*value.fields);
    return *this;
}

JsonObject& JsonObject::seconds(const char* name, double value) {
    return number(name, value < 0 ? std::nullopt : std::optional(value));
}

JsonObject& JsonObject::addFieldsOf(const JsonObject& other) {
    for (auto field = other.fields->begin(); field != other.fields->end(); ++field)
        (*fields)[field.key()] = field.value();
    return *this;
}

std::string JsonObject::dump() const {
    return fields->dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace pyre
