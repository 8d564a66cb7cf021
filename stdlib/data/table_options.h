// What a script says about a table. The rest is worked out. docs/data.md explains each.
#pragma once

#include "stdlib/data/date.h"

#include <cstdint>
#include <span>
#include <vector>

namespace ash::data {

// By its name in the header, or by its position from 0.
struct ColumnChoice {
    std::optional<std::string> name;
    size_t position = 0;
};

struct TableOptions {
    std::string encoding;
    std::optional<char> separator;
    std::optional<char> decimal;
    std::optional<size_t> skip;
    std::optional<size_t> header; // its count of rows
    size_t rows = SIZE_MAX;
    std::optional<std::vector<std::string>> omit;
    bool quotes = true;
    std::vector<std::string> na;
    std::optional<double> missing;
    std::vector<ColumnChoice> numbers;

    // For records.
    std::vector<std::string> names;
    std::vector<ColumnChoice> text;
    bool allText = false;
    bool ragged = false;
    std::optional<DateOrder> dates;
    std::optional<int> firstYear;

    // For a matrix.
    std::vector<ColumnChoice> columns;
    bool round = false;

    bool saysAllRowsAreData() const { return omit && omit->empty(); }
};

enum class Purpose { Records, Matrix };

// Throws a Refusal for a column that is not there.
size_t positionOf(const ColumnChoice& choice, std::span<const std::string> names, size_t width);

} // namespace ash::data
