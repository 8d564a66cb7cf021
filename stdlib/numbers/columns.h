// The columns of rows, each in one run.
#pragma once

#include "stdlib/compute/operand.h"

#include <algorithm>
#include <array>
#include <memory>

namespace ash {

// Columns that are copied at once: a cache line of each row.
constexpr size_t kColumnsAtOnce = 8;

// Writes each of some neighbouring columns to `destination(j)`. A few rows at a time, since destinations that
// lie a multiple of the page size apart would evict each other from the cache.
template <typename Destination>
void copyColumns(const Operand& table, size_t first, size_t count, const Destination& destination) {
    constexpr size_t kRowsAtOnce = 32;
    std::array<const double*, kRowsAtOnce> rows{};
    for (size_t top = 0; top < table.rows; top += kRowsAtOnce) {
        const size_t height = std::min(kRowsAtOnce, table.rows - top);
        for (size_t i = 0; i < height; ++i)
            rows[i] = table.row(top + i) + first;
        for (size_t j = 0; j < count; ++j) {
            double* const column = destination(j) + top;
            for (size_t i = 0; i < height; ++i)
                column[i] = rows[i][j];
        }
    }
}

// Copies of some neighbouring columns, each in one run.
class Columns {
public:
    Columns(const Operand& table, size_t first, size_t count)
        : length(table.rows), numbers(std::make_unique_for_overwrite<double[]>(count * length)) {
        copyColumns(table, first, count, [&](size_t j) { return numbers.get() + j * length; });
    }

    std::span<const double> operator[](size_t column) const {
        return {numbers.get() + column * length, length};
    }

private:
    size_t length;
    std::unique_ptr<double[]> numbers;
};

// Calls visit(j, numbers) for each column, or once for a flat array, while that gives true.
template <typename Visit>
bool forEachColumn(const Operand& table, const Visit& visit) {
    if (table.flat)
        return visit(0, table.numbers());
    for (size_t first = 0; first < table.columns; first += kColumnsAtOnce) {
        const size_t count = std::min(kColumnsAtOnce, table.columns - first);
        const Columns columns(table, first, count);
        for (size_t j = 0; j < count; ++j)
            if (!visit(first + j, columns[j]))
                return false;
    }
    return true;
}

// A flat array or rows, with at least one sample.
inline bool readSamples(const BuiltinCall& call, Value value, Operand& samples) {
    return isEmptyArray(value) ? hasSamples(call, samples) : readShape(call, value, samples);
}

} // namespace ash
