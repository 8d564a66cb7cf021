// Arguments and results of builtins that are flat arrays of numbers, or rows of them.
#pragma once

#include "compiler/kernel/numbers.h"
#include "compiler/kernel/terms.h"

namespace ash::kernel {

// For an array that holds other things, this notes an obstacle and gives a placeholder.
Numbers flatArray(Context& cx, const Symbolic& value);

inline Term numberAt(const Numbers& numbers, Term index) {
    return {*index.cx, numberAt(*index.cx, numbers, index.ref)};
}

// The length that both must have: a constant, if either's is.
Ref sharedLength(Context& cx, Ref a, Ref b);

// Whether an array holds only arrays.
bool holdsRows(Context& cx, const Symbolic& array);

struct Matrix {
    Ref rows = kNoRef;

    // If `rows` is a small constant, the index must be a constant too, as forEachIndex makes it.
    std::function<Numbers(Ref index)> row;
};

// Of an array that holdsRows(). The sample fails unless there is a row.
Matrix matrixOf(Context& cx, const Symbolic& array);

// The sample fails unless all rows have this many numbers, and at least one.
Ref columnsOf(Context& cx, const Matrix& matrix);

// A matrix that a builtin works on, row after row.
struct Grid {
    Cells cells;
    Term rows;
    Term columns;

    Term at(Term i, Term j) const { return cells.load(i * columns + j); }
    void set(Term i, Term j, Term number) const { cells.store(i * columns + j, number); }

    Numbers row(Term i) const {
        return {.length = columns.ref, .storage = cells.array, .offset = (i * columns).ref};
    }
    Symbolic toRows() const;
};

Grid newGrid(Term rows, Term columns);

enum class Order : uint8_t { ByRow, ByColumn };

// A copy of an array that holdsRows(), which ByColumn is transposed.
Grid gridOf(Context& cx, const Symbolic& array, Order order = Order::ByRow);

// Whether makeRows() keeps such a matrix out of memory, and so asks for each element by constants.
bool isSmallMatrix(Term rows, Term columns);

Symbolic makeRows(Term rows, Term columns, const std::function<Symbolic(Term i, Term j)>& element);

// As makeArray(), for elements that take much code.
Symbolic computeArray(Term count, const std::function<Term(Term)>& element);

} // namespace ash::kernel
