// The data of a differentiated kernel: settings, the model's own data, and then tables.
#pragma once

#include "runtime/ir/kernel.h"

#include <span>

namespace pyre::ir::derivative {

// Most give the position of a table.
enum class Setting : uint8_t {
    Slots, // for each word of the data, the slot that sums its derivative. Input i has slot i
    SlotCount,
    Columns, // for each column a count, and so many pairs of a slot and its weight
    ColumnCount,
    Exports,   // what the set-up gave
    Weights,   // for each word of those, what its derivative is multiplied by on the way to its slot
    Width,     // of the part of the output row whose length varies
    Direction, // the tangent of each word, or the slot that each sample moves
    Limit,     // on the switches that a sample passes
};
constexpr size_t kSettings = static_cast<size_t>(Setting::Limit) + 1;

// Where derivatives are wanted.
struct Point {
    struct Home {
        size_t word; // of `data`
        size_t input;
    };

    std::span<const uint64_t> data; // of the model. The words of inputs may hold anything
    std::vector<Home> homes;
    std::vector<double> inputs;

    // Of each input: itself, or an earlier one that it mirrors in a symmetric matrix.
    std::vector<size_t> twins;
};

struct Term {
    uint64_t slot;
    double weight;
};
using Columns = std::vector<std::vector<Term>>;

// Each is the slot of its input.
Columns columnsOfInputs(size_t inputs);

class Data {
public:
    explicit Data(const Point& point);

    void set(Setting which, uint64_t value) { words[static_cast<size_t>(which)] = value; }
    uint64_t get(Setting which) const { return words[static_cast<size_t>(which)]; }
    void append(Setting which, std::span<const uint64_t> table);

    // Writes to the words of the inputs, or to a table that stands beside those and starts at `offset`.
    void setInputs(const Point& point, std::span<const double> values, size_t offset = 0);

    // For all words so far. Those that hold no input get `other`.
    std::vector<uint64_t> slotsOf(const Point& point, uint64_t other) const;

    // For reverse mode.
    void describe(std::span<const uint64_t> slots, uint64_t slotCount, const Columns& columns);

    Arguments arguments(uint64_t seed = 0) const;

    std::vector<uint64_t> words;
};

} // namespace pyre::ir::derivative
