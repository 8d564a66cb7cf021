#include "stdlib/json.h"

#include <nlohmann/json.hpp>

namespace ash {

namespace {

Value convert(Vm& vm, const nlohmann::ordered_json& json) {
    if (json.is_object()) {
        Map* map = vm.emptyMap();
        for (auto member = json.begin(); member != json.end(); ++member)
            store(vm.heap, map, newString(vm.heap, member.key()), convert(vm, *member));
        return Value(map);
    }
    if (json.is_array()) {
        Array* array = newArray(vm.heap, json.size());
        for (const auto& element : json)
            push(vm.heap, array, convert(vm, element));
        return Value(array);
    }
    if (json.is_string())
        return vm.string(json.get_ref<const std::string&>());
    if (json.is_boolean())
        return Value::boolean(json.get<bool>());
    return json.is_number() ? Value::foreign(json.get<double>()) : Value::none();
}

} // namespace

Value valueFromJson(Vm& vm, std::string_view text) {
    const auto json = nlohmann::ordered_json::parse(text, nullptr, false);
    return json.is_discarded() ? vm.raise("malformed JSON") : convert(vm, json);
}

} // namespace ash
