// An argument that is an array of equally long rows, or a flat array.
#pragma once

#include "stdlib/compute/checks.h"
#include "vm/number_text.h"

namespace ash {

struct Operand {
    const char* name;
    bool flatIsColumn = true;
    Array* array = nullptr;
    bool flat = false;
    size_t rows = 0;
    size_t columns = 0;

    std::string rowName(size_t row) const { return name + ("[" + std::to_string(row) + "]"); }
    std::string shape() const;

    // Of a flat one.
    std::span<const double> numbers() const { return {numbersOf(*array), array->count}; }

    double* row(size_t index) const {
        return flat ? numbersOf(*array) + index : numbersOf(*array->items[index].array());
    }
};

inline bool isEmptyArray(Value value) {
    return value.isArray() && value.array()->count == 0;
}

enum class Wanted { Numbers, NumbersButNan, FiniteNumbers };

// The position of the first element that is not as wanted, or the count.
size_t firstUnsuited(const Array& array, Wanted wanted);

// Each of these has raised if it answers false.

// Looks at the rows, not yet at their elements, so that an impossible call is refused at once.
bool readShape(const BuiltinCall& call, Value value, Operand& operand);

// For an argument that has to be flat, and may be empty. Its elements are not looked at either.
bool readVector(const BuiltinCall& call, Value value, Operand& operand);

bool hasSamples(const BuiltinCall& call, const Operand& operand);

bool holdsNumbers(const BuiltinCall& call, const Operand& operand, Wanted wanted = Wanted::Numbers);

// For one argument by itself.
bool isNumber(const BuiltinCall& call, const std::string& name, Value value, Wanted wanted);

// Asked before any work on a result.
bool hasRoomFor(const BuiltinCall& call, Heap& heap, size_t rows, size_t columns, bool flat);

// Its elements are for the caller to fill in.
Operand newResult(Heap& heap, size_t rows, size_t columns, bool flat);

} // namespace ash
