// Pyre reads and writes the script's own rows, through tables of pointers. Nothing is copied here.
#include "stdlib/compute/matrix_mul.h"

#include "stdlib/compute/operand.h"
#include "stdlib/compute/progress.h"
#include "vm/text.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ash {

namespace {

// Reading large operands just to check them can take longer than the product. But whatever is no number is a
// NaN, which spreads along a whole row or column of the result, so the first of each tells. Only a product
// that ends soon is checked so, since a mistake should not be long in showing.
bool isWorthCheckingLater(const Operand& a, const Operand& b) {
    const double work = static_cast<double>(a.rows * a.columns) * static_cast<double>(b.columns);
    return (a.rows + b.columns) * a.columns >= 65536 && work <= 0x1p33;
}

bool hasNanOnItsEdge(const Operand& product) {
    bool found = false;
    for (size_t i = 0; i < product.rows; ++i)
        found = found || std::isnan(product.row(i)[0]);
    return found || std::any_of(product.row(0), product.row(0) + product.columns,
                                [](double x) { return std::isnan(x); });
}

} // namespace

Value matrixMul(const ComputeCall& call) {
    Operand a{"a", false};
    Operand b{"b", true};
    if (!call.checkArity() || !readShape(call, call.args[0], a) || !readShape(call, call.args[1], b))
        return Value::failed();
    if (a.flat && b.flat)
        return call.fail("a and b are both flat arrays; one must be an array of rows");
    if (a.columns != b.rows)
        return call.fail("a is " + a.shape() + " but b is " + b.shape() + "; b needs " +
                         counted(a.columns, b.flat ? "number" : "row"));
    if (!hasRoomFor(call, call.vm.heap, a.rows, b.columns, a.flat || b.flat))
        return Value::failed();
    const auto numbersOnly = [&] { return holdsNumbers(call, a) && holdsNumbers(call, b); };
    const bool checksLater = isWorthCheckingLater(a, b);
    const PyreLibrary* pyre = checksLater || numbersOnly() ? call.library() : nullptr;
    if (!pyre)
        return Value::failed();

    const Operand c = newResult(call.vm.heap, a.rows, b.columns, a.flat || b.flat);
    auto** const table =
        static_cast<double**>(call.vm.heap.allocateBuffer((2 * a.rows + b.rows) * sizeof(double*)));
    double** next = table;
    for (const Operand* operand : {&std::as_const(a), &std::as_const(b), &c})
        for (size_t i = 0; i < operand->rows; ++i)
            *next++ = operand->row(i);

    Progress progress(call);
    const pyre_status status = pyre->pyre_matmul(a.rows, a.columns, b.columns, table, table + a.rows,
                                                 table + a.rows + b.rows, progress.options());
    if (!call.succeeded(status) || (checksLater && hasNanOnItsEdge(c) && !numbersOnly()))
        return Value::failed();
    return Value(c.array);
}

} // namespace ash
