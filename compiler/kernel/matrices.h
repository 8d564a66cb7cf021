// Arguments of builtins that must be flat arrays of numbers, or rows of them.
#pragma once

#include "compiler/kernel/numbers.h"

namespace ash::kernel {

// For an array that holds other things, this notes an obstacle and gives a placeholder.
Numbers flatArray(Context& cx, const Symbolic& value);

struct Matrix {
    Ref rows = kNoRef;

    // If `rows` is a small constant, the index must be a constant too, as forEachIndex makes it.
    std::function<Numbers(Ref index)> row;
};

// Of an array that holds only arrays. Nothing if it has more than kShortArray rows that the sample made.
std::optional<Matrix> matrixOf(Context& cx, const Symbolic& array);

// The sample fails unless there is a row, and all rows have this many numbers, and at least one.
Ref columnsOf(Context& cx, const Matrix& matrix);

} // namespace ash::kernel
