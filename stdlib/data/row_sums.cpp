#include "stdlib/data/row_sums.h"

#include <algorithm>
#include <cmath>

namespace ash::data {

namespace {

constexpr double kRounding = 2e-3;

} // namespace

RowSums::RowSums(const Table& table, const Survey& survey)
    : columns(survey.columns), recent(table.width), all(table.width) {
    DecimalEvidence evidence;
    for (const Column& column : columns)
        evidence.add(column.evidence);
    decimal = table.options.decimal.value_or(evidence.likeliest(table.layout.dialect.separator));
}

template <typename Visit>
void RowSums::forEachNumber(const Row& row, Visit visit) const {
    for (size_t i = 0; i < std::min(row.filled, columns.size()); ++i)
        if (columns[i].type == Column::Type::Numbers)
            if (const Numeral numeral = readAmount(row.cells[i].bare(), decimal).numeral; numeral.isNumber())
                visit(i, numeral.value);
}

void RowSums::add(const Row& row) {
    forEachNumber(row, [&](size_t column, double value) {
        for (Sum* sum : {&recent[column], &all[column]})
            *sum = {sum->value + value, sum->count + 1};
    });
}

void RowSums::restart(const Row& row) {
    forEachNumber(row, [&](size_t column, double) { recent[column] = {}; });
}

bool RowSums::explain(const Row& row, bool asMeans) const {
    size_t numbers = 0;
    size_t explained = 0;
    forEachNumber(row, [&](size_t column, double value) {
        const auto isNear = [&](double expected) {
            return std::fabs(expected - value) < kRounding * std::fabs(value);
        };
        const auto fits = [&](Sum sum) {
            return sum.count > 1 && isNear(asMeans ? sum.value / static_cast<double>(sum.count) : sum.value);
        };
        ++numbers;
        explained += fits(recent[column]) || fits(all[column]);
    });
    return explained > 0 && 2 * explained >= numbers;
}

} // namespace ash::data
