// Making, reading and holding single values.
#include "embedding/api/guest.h"
#include "vm/text.h"

#include <algorithm>
#include <cmath>

using namespace ash;

namespace {

constexpr size_t kMostSharedTables = 256;

// Machine code finds a field at once if its key is the very string that the script has.
String* preferConstant(Vm& vm, String* key) {
    String* constant = vm.program.findConstant(key->view());
    return constant ? constant : key;
}

// Null if the keys are too many, or not all different.
KeyTable* sharedTableFor(ash_vm& guest, const std::vector<String*>& keys) {
    if (keys.size() > kMostSharedKeys)
        return nullptr;
    Vm& vm = guest.session.vm;
    auto& [tables, collectionsSeen] = guest.sharedKeys;
    if (std::exchange(collectionsSeen, vm.heap.collections()) != vm.heap.collections() ||
        tables.size() > kMostSharedTables)
        tables.clear();
    if (const auto known = tables.find(keys); known != tables.end())
        return known->second;
    std::vector<String*> own;
    for (String* key : keys) {
        if (std::ranges::any_of(own, [&](const String* earlier) { return sameText(earlier, key); }))
            return nullptr;
        own.push_back(preferConstant(vm, key));
    }
    return tables.emplace(keys, newSharedKeyTable(vm.heap, own)).first->second;
}

Value find(const ash_vm* vm, ash_value value) {
    return vm ? vm->handles.find(value) : Value::failed();
}

} // namespace

ash_value ash_none() {
    return {Value::none().bits()};
}

ash_value ash_boolean(int truth) {
    return {Value::boolean(truth != 0).bits()};
}

ash_value ash_number(double number) {
    return {Value::foreign(number).bits()};
}

ash_status ash_new_string(ash_vm* vm, const char* bytes, size_t length, ash_value* string) {
    return allocating(vm, __func__, [&] {
        require((bytes || length == 0) && string, "the bytes or the place for the string are NULL");
        *string = vm->handles.hold(vm->session.vm.string({bytes ? bytes : "", length}));
    });
}

ash_status ash_new_array(ash_vm* vm, const ash_value* items, size_t count, ash_value* array) {
    return allocating(vm, __func__, [&] {
        require((items || count == 0) && array, "the items or the place for the array are NULL");
        Array* made = newArray(vm->session.vm.heap, count);
        for (const ash_value item : std::span(items, count))
            push(vm->session.vm.heap, made, vm->valueOf(item, "an item"));
        *array = vm->handles.hold(Value(made));
    });
}

ash_status ash_new_map(ash_vm* vm, const ash_value* keys, const ash_value* values, size_t count,
                       ash_value* map) {
    return allocating(vm, __func__, [&] {
        require(((keys && values) || count == 0) && map,
                "the keys, the values or the place for the map are NULL");
        Vm& script = vm->session.vm;
        std::vector<String*> names(count);
        std::vector<Value> items(count);
        for (size_t i = 0; i < count; ++i) {
            names[i] = vm->valueOf(keys[i], "a key", kStrings).string();
            items[i] = vm->valueOf(values[i], "a value");
        }
        KeyTable* shared = sharedTableFor(*vm, names);
        Map* made = shared ? newMap(script.heap, shared, items.data()) : script.emptyMap();
        for (size_t i = 0; i < count && !shared; ++i)
            store(script.heap, made, preferConstant(script, names[i]), items[i]);
        *map = vm->handles.hold(Value(made));
    });
}

ash_type ash_type_of(const ash_vm* vm, ash_value value) {
    switch (find(vm, value).type()) {
    case Type::Number: return ASH_NUMBER;
    case Type::Boolean: return ASH_BOOLEAN;
    case Type::None: return ASH_NONE;
    case Type::String: return ASH_STRING;
    case Type::Array: return ASH_ARRAY;
    case Type::Map: return ASH_MAP;
    case Type::Function: return ASH_FUNCTION;
    case Type::Failed: break;
    }
    return ASH_INVALID;
}

double ash_to_number(ash_value value) {
    const Value given = Value::fromBits(value.opaque);
    return given.isNumber() ? given.number() : !given.isBoolean() ? NAN : given.truth() ? 1.0 : 0.0;
}

const char* ash_bytes(const ash_vm* vm, ash_value string) {
    const Value found = find(vm, string);
    return found.isString() ? found.string()->bytes : nullptr;
}

size_t ash_length(const ash_vm* vm, ash_value value) {
    const Value found = find(vm, value);
    return found.isString()  ? found.string()->length
           : found.isArray() ? found.array()->count
           : found.isMap()   ? found.map()->count()
                             : 0;
}

ash_status ash_items(ash_vm* vm, ash_value container, ash_value* keys, ash_value* values, size_t count) {
    return guarded(vm, __func__, [&] {
        const Value found = vm->valueOf(container, "the container", kArrays | kMaps);
        require(count == ash_length(vm, container), "the count is not the container's length");
        require(values || count == 0, "the place for the values is NULL");
        require(found.isMap() || !keys, "an array has no keys");
        Handles& handles = vm->handles;
        handles.reserve(keys ? 2 * count : count);
        if (found.isArray()) {
            std::ranges::transform(found.array()->elements(), values,
                                   [&](Value item) { return handles.hold(item); });
            return;
        }
        found.map()->forEach([&](String* key, Value item) {
            if (keys)
                *keys++ = handles.hold(Value(key));
            *values++ = handles.hold(item);
        });
    });
}

ash_status ash_field(ash_vm* vm, ash_value map, const char* key, ash_value* value) {
    return allocating(vm, __func__, [&] {
        require(key && value, "the key or the place for the value is NULL");
        const Value* found =
            vm->valueOf(map, "the map", kMaps).map()->find(vm->session.vm.string(key).string());
        if (!found)
            throw Fault{ASH_INVALID_ARGUMENT, "the map has no key " + inQuotes(key)};
        *value = vm->handles.hold(*found);
    });
}

uint64_t ash_identity(const ash_vm* vm, ash_value value) {
    const Value found = find(vm, value);
    return found.isObject() ? found.bits() : 0;
}

ash_status ash_keep(ash_vm* vm, ash_value value, ash_value* kept) {
    return guarded(vm, __func__, [&] {
        require(kept, "the place for the value is NULL");
        *kept = vm->handles.hold(vm->valueOf(value, "the value"));
    });
}

void ash_release(ash_vm* vm, ash_value value) {
    if (vm)
        vm->handles.release(value);
}
