#include "runtime/ir/derivative/data.h"

namespace pyre::ir::derivative {

Columns columnsOfInputs(size_t inputs) {
    Columns columns(inputs);
    for (size_t input = 0; input < inputs; ++input)
        columns[input] = {{input, 1}};
    return columns;
}

Data::Data(const Point& point) : words(kSettings) {
    words.insert(words.end(), point.data.begin(), point.data.end());
    setInputs(point, point.inputs);
}

void Data::append(Setting which, std::span<const uint64_t> table) {
    set(which, words.size());
    words.insert(words.end(), table.begin(), table.end());
}

void Data::setInputs(const Point& point, std::span<const double> values, size_t offset) {
    for (const Point::Home& home : point.homes)
        words[offset + kSettings + home.word] = std::bit_cast<uint64_t>(values[home.input]);
}

std::vector<uint64_t> Data::slotsOf(const Point& point, uint64_t other) const {
    std::vector<uint64_t> slots(words.size(), other);
    for (const Point::Home& home : point.homes)
        slots[kSettings + home.word] = home.input;
    return slots;
}

void Data::describe(std::span<const uint64_t> slots, uint64_t slotCount, const Columns& columns) {
    append(Setting::Slots, slots);
    set(Setting::SlotCount, slotCount);
    set(Setting::Columns, words.size());
    set(Setting::ColumnCount, columns.size());
    for (const std::vector<Term>& column : columns) {
        words.push_back(column.size());
        for (const Term& term : column)
            words.insert(words.end(), {term.slot, std::bit_cast<uint64_t>(term.weight)});
    }
}

Arguments Data::arguments(uint64_t seed) const {
    return {.data = words.data(), .dataWords = words.size(), .seed = seed, .repeats = 1};
}

} // namespace pyre::ir::derivative
