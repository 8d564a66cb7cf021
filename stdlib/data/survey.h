// Goes over all of a table before any value is made. It gives each column one type and the file one decimal
// mark, and throws a Refusal for whatever has two readings.
#pragma once

#include "stdlib/data/advice.h"
#include "stdlib/data/column.h"
#include "stdlib/data/table.h"

namespace ash::data {

struct Survey {
    std::vector<Column> columns;
    std::vector<DateOrder> dateOrders; // one for each column
    size_t rows = 0;
    char decimal = '.';
};

Survey surveyTable(const Table& table);

// Its steps.

// Throws if some rows are totals, notes or another table. It reads the text again, so it is for tables in
// doubt.
void refuseStrayRows(const Table& table, const Survey& survey);

// Throws for a column with cells of two types, or of two units.
void requireOneType(const Table& table, const Survey& survey, size_t column);

char settleDecimal(const Table& table, const Survey& survey);
std::vector<DateOrder> settleDateOrders(const Table& table, const Survey& survey);

// The options that make missing values of those columns' words. None if there are too many to name.
Advice takingAsMissing(const Table& table, std::span<const Column> columns,
                       std::span<const size_t> positions);

// The columns that the script has already chosen for an option, and those too.
std::vector<std::string> choicesOf(const Table& table, std::span<const ColumnChoice> given,
                                   std::span<const size_t> more);

} // namespace ash::data
