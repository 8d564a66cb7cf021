// Makes the maps of a file. Those with the same keys share one key table, as literals do, so each costs only
// its values.
#pragma once

#include "vm/vm.h"

namespace ash::data {

// The script's own constant if it has one, which `row.price` then finds by its address.
inline String* keyFor(Vm& vm, std::string_view text) {
    String* constant = vm.program.findConstant(text);
    return constant ? constant : newString(vm.heap, text);
}

// A map with a shared table holds its values in its own cell.
constexpr size_t kMostRecordKeys = (Heap::kLargestCell - sizeof(Map)) / sizeof(Value);

// With a table of its own. A repeated key keeps its first place and its last value.
inline Value newLooseRecord(Vm& vm, std::span<String* const> keys, const Value* values) {
    Map* map = vm.emptyMap();
    for (size_t i = 0; i < keys.size(); ++i)
        store(vm.heap, map, keys[i], values[i]);
    return Value(map);
}

} // namespace ash::data
