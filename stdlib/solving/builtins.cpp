// The builtins of this folder that are written in C++, and what the .ash files here are built on.
#include "stdlib/builtins.h"

#include "stdlib/arguments.h"
#include "stdlib/compute/square.h"
#include "stdlib/solving/eigen.h"
#include "stdlib/solving/qr.h"
#include "vm/call_hints.h"
#include "vm/text.h"

#include <algorithm>
#include <cmath>

namespace ash {

namespace {

Value refuseColumn(const BuiltinCall& call, const Triangle& r, size_t column) {
    const std::string name = "column " + std::to_string(column) + " of rows";
    bool isZero = true;
    for (size_t i = 0; i <= column; ++i)
        isZero = isZero && r.at(i, column) == 0;
    return call.fail(
        name + (isZero ? " is 0 throughout" : " is a combination of those before it, but for rounding") +
        ", so its coefficient could be anything; leave it out");
}

Value leastSquares(const BuiltinCall& call) {
    Operand rows{"rows"};
    Operand ys{"ys"};
    if (!call.checkArity() || !readShape(call, call.args[0], rows) || !readVector(call, call.args[1], ys))
        return Value::failed();
    const size_t columns = rows.columns;
    if (ys.rows != rows.rows)
        return call.fail("rows is " + rows.shape() + " but ys has " + counted(ys.rows, "number") +
                         "; it needs one for each row" +
                         (ys.rows == columns ? ", so transpose(rows) would fit" : ""));
    if (rows.rows < columns)
        return call.fail("rows is " + rows.shape() + "; it needs at least as many rows as columns");
    if (!hasRoomFor(call, call.vm.heap, columns + 1, columns + 1, false))
        return Value::failed();
    return call.catching("", [&] {
        const auto read = [&](size_t first, size_t count, double* to, size_t stride) {
            for (size_t i = 0; i < count; ++i) {
                const double* const row = rows.row(first + i);
                for (size_t j = 0; j < columns; ++j)
                    to[j * stride + i] = row[j];
            }
            std::copy_n(ys.row(first), count, to + columns * stride);
        };
        const std::optional<Triangle> r = triangularFactor(rows.rows, columns + 1, read);
        if (!r) {
            if (holdsNumbers(call, rows, Wanted::FiniteNumbers))
                holdsNumbers(call, ys, Wanted::FiniteNumbers);
            return Value::failed();
        }
        if (const size_t dependent = firstDependent(*r, columns); dependent < columns)
            return refuseColumn(call, *r, dependent);
        const std::vector<double> weights = weightsFor(*r, columns);
        Array* coefficients = newArray(call.vm.heap, columns);
        for (size_t j = 0; j < columns; ++j) {
            const double coefficient = std::ldexp(weights[j], r->exponents[columns] - r->exponents[j]) + 0.0;
            if (!std::isfinite(coefficient))
                return call.fail("the coefficient of column " + std::to_string(j) + " overflows");
            push(call.vm.heap, coefficients, Value(coefficient));
        }
        return Value(coefficients);
    });
}

Value triangleOf(const BuiltinCall& call) {
    Operand columns{"columns", false};
    if (!call.checkArity() || !readShape(call, call.args[0], columns) ||
        !holdsNumbers(call, columns, Wanted::FiniteNumbers) ||
        !hasRoomFor(call, call.vm.heap, columns.rows, columns.rows, false))
        return Value::failed();
    return call.catching("", [&] {
        const auto read = [&](size_t first, size_t count, double* to, size_t stride) {
            for (size_t j = 0; j < columns.rows; ++j)
                std::copy_n(columns.row(j) + first, count, to + j * stride);
        };
        const Triangle r = triangularFactor(columns.columns, columns.rows, read).value_or(Triangle{});
        const Operand result = newResult(call.vm.heap, r.size, r.size, false);
        for (size_t j = 0; j < r.size; ++j)
            for (size_t i = 0; i < r.size; ++i)
                result.row(j)[i] = std::ldexp(r.at(i, j), r.exponents[j]);
        return Value(result.array);
    });
}

Value eigen(const BuiltinCall& call) {
    Operand a{"a"};
    if (!call.checkArity() || !readSquare(call, call.args[0], a) ||
        !hasRoomFor(call, call.vm.heap, a.rows, 3 * a.rows, false) ||
        !holdsNumbers(call, a, Wanted::FiniteNumbers))
        return Value::failed();
    const std::vector<double*> rows = rowsOf(a);
    // Its diagonal may be 0, and then says nothing of how large rounding is.
    double largest = 0;
    for (const double* row : rows)
        for (const double x : std::span(row, a.rows))
            largest = std::max(largest, std::fabs(x));
    if (!isSymmetric(call, a, rows, largest * 0x1p-44))
        return Value::failed();
    return call.catching("", [&] {
        Array* values = newResultArray(call.vm.heap, a.rows);
        const Operand vectors = newResult(call.vm.heap, a.rows, a.rows, false);
        findEigenpairs(rows, numbersOf(*values), rowsOf(vectors));
        return record(call.vm, {{"values", Value(values)}, {"vectors", Value(vectors.array)}});
    });
}

constexpr Builtin kBuiltins[] = {
    {"least_squares(rows, ys)",
     "The coefficients `x` for which `matrix_mul(rows, x)` comes nearest to `ys`. For an intercept, give a "
     "column of ones.",
     leastSquares,
     2,
     kArrays,
     {.hints = hints::numbers}},
    {"eigen(a)", "A map of a symmetric matrix's `values`, ascending, and its `vectors`, one a row.", eigen, 1,
     kMaps},
    {"_triangle_of(columns)",
     "The columns of the R of their QR factorisation. They have the same lengths and angles, in fewer rows.",
     triangleOf,
     1,
     kArrays,
     {.hints = hints::matrix}},
};

} // namespace

BuiltinGroup fittingBuiltins() {
    return {"Fitting and solving", kBuiltins};
}

} // namespace ash
