// Makes the maps of a file. Those with the same keys share one key table, as literals do, so each costs only
// its values.
#pragma once

#include "vm/vm.h"

#include <algorithm>

namespace ash::data {

// The script's own constant if it has one, which `row.price` then finds by its address.
inline String* keyFor(Vm& vm, std::string_view text) {
    String* constant = vm.program.findConstant(text);
    return constant ? constant : newString(vm.heap, text);
}

// Data repeats its keys, dates and names. Recent ones are shared, which more than halves a typical table.
class RecentStrings {
public:
    explicit RecentStrings(size_t fileBytes)
        : places(std::bit_ceil(std::clamp<size_t>(fileBytes / 16, 8, 8192))) {}

    template <typename Make>
    String* get(std::string_view text, Make make) {
        String*& known = places[hashOf(text) & (places.size() - 1)];
        if (!known || known->view() != text)
            known = make();
        return known;
    }

private:
    // Only the two ends count, since a collision costs no more than a copy.
    static size_t hashOf(std::string_view text) {
        constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
        uint64_t hash = text.size();
        if (text.size() >= 8)
            hash += loadBytes<uint64_t>(text.data()) * kOdd +
                    std::rotl(loadBytes<uint64_t>(&text[text.size() - 8]), 20);
        else
            for (const char byte : text)
                hash = hash << 8 | static_cast<uint8_t>(byte);
        return (hash ^ hash >> 32) * kOdd >> 48;
    }

    std::vector<String*> places;
};

// A map with a shared table holds its values in its own cell.
constexpr size_t kMostRecordKeys = (Heap::kLargestCell - sizeof(Map)) / sizeof(Value);

// With a table of its own. A repeated key has its first place and its last value.
inline Value newLooseRecord(Vm& vm, std::span<String* const> keys, const Value* values) {
    Map* map = vm.emptyMap();
    for (size_t i = 0; i < keys.size(); ++i)
        store(vm.heap, map, keys[i], values[i]);
    return Value(map);
}

} // namespace ash::data
