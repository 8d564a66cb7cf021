// Tells a row of totals by adding up those above it.
#pragma once

#include "stdlib/data/survey.h"

namespace ash::data {

class RowSums {
public:
    RowSums(const Table& table, const Survey& survey);

    void add(const Row& row);

    // After that row of subtotals.
    void restart(const Row& row);

    // Whether half its numbers are the sums of those above, or their means, as far as rounding allows.
    bool explain(const Row& row, bool asMeans) const;

private:
    struct Sum {
        double value = 0;
        size_t count = 0;
    };

    template <typename Visit>
    void forEachNumber(const Row& row, Visit visit) const;

    const std::vector<Column>& columns;
    std::vector<Sum> recent;
    std::vector<Sum> all;
    char decimal;
};

} // namespace ash::data
