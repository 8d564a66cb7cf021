// Pyre reads and writes the script's own rows, through tables of pointers. Nothing is copied here.
#include "stdlib/compute/matrix_mul.h"

#include "stdlib/compute/checks.h"
#include "stdlib/compute/progress.h"
#include "vm/text.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ash {

namespace {

struct Operand {
    const char* name;
    bool flatIsColumn;
    Array* array = nullptr;
    bool flat = false;
    size_t rows = 0;
    size_t columns = 0;

    std::string rowName(size_t row) const { return name + ("[" + std::to_string(row) + "]"); }

    std::string shape() const {
        return flat ? "a flat array of " + counted(array->count, "number")
                    : std::to_string(rows) + "x" + std::to_string(columns);
    }

    double* row(size_t index) const {
        return flat ? numbersOf(*array) + index : numbersOf(*array->items[index].array());
    }
};

// Looks at the rows, not yet at their elements, so that an impossible call is refused at once.
Value readShape(const ComputeCall& call, Value value, Operand& operand) {
    if (!value.isArray())
        return call.failType(operand.name, value, "an array");
    Array& array = *value.array();
    if (array.count == 0)
        return call.fail(std::string(operand.name) + " is empty; it needs at least one row");
    operand.array = &array;
    operand.flat = !array.items[0].isArray();
    if (operand.flat) {
        operand.rows = operand.flatIsColumn ? array.count : 1;
        operand.columns = operand.flatIsColumn ? 1 : array.count;
        return value;
    }
    operand.rows = array.count;
    operand.columns = array.items[0].array()->count;
    if (operand.columns == 0)
        return call.fail(operand.rowName(0) + " is empty; it needs at least one number");
    for (size_t i = 1; i < operand.rows; ++i) {
        const Value row = array.items[i];
        if (!row.isArray())
            return call.failType(operand.rowName(i), row, "an array");
        if (row.array()->count != operand.columns)
            return call.fail(operand.rowName(i) + " has " + counted(row.array()->count, "element") + " but " +
                             operand.rowName(0) + " has " + std::to_string(operand.columns) +
                             "; rows must be equally long");
    }
    return value;
}

bool holdsNumbers(const ComputeCall& call, const Operand& operand) {
    for (size_t i = 0; i < (operand.flat ? 1 : operand.rows); ++i) {
        const Array& row = operand.flat ? *operand.array : *operand.array->items[i].array();
        if (const size_t bad = firstNonNumber(row); bad < row.count) {
            call.failType((operand.flat ? operand.name : operand.rowName(i)) + "[" + std::to_string(bad) +
                              "]",
                          row.items[bad], "a number");
            return false;
        }
    }
    return true;
}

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

Operand newProduct(Heap& heap, size_t rows, size_t columns, bool flat) {
    Array* array = newResultArray(heap, flat ? rows * columns : rows);
    for (size_t i = 0; i < rows && !flat; ++i)
        array->items[i] = Value(newResultArray(heap, columns));
    return {"", false, array, flat, rows, columns};
}

} // namespace

Value matrixMul(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "matrix_mul");
    Operand a{"a", false};
    Operand b{"b", true};
    if (!call.takes(args, 2, 2) || readShape(call, args[0], a).isFailed() ||
        readShape(call, args[1], b).isFailed())
        return Value::failed();
    if (a.flat && b.flat)
        return call.fail("a and b are both flat arrays; one must be an array of rows");
    if (a.columns != b.rows)
        return call.fail("a is " + a.shape() + " but b is " + b.shape() + "; b needs " +
                         counted(a.columns, b.flat ? "number" : "row"));
    if (!vm.heap.hasRoom(static_cast<double>(a.rows) *
                         static_cast<double>(b.columns * sizeof(double) + 2 * sizeof(Array))))
        return call.fail("out of memory for a " + std::to_string(a.rows) + "x" + std::to_string(b.columns) +
                         " result");
    const auto numbersOnly = [&] { return holdsNumbers(call, a) && holdsNumbers(call, b); };
    const bool checksLater = isWorthCheckingLater(a, b);
    const PyreLibrary* pyre = checksLater || numbersOnly() ? call.library() : nullptr;
    if (!pyre)
        return Value::failed();

    const Operand c = newProduct(vm.heap, a.rows, b.columns, a.flat || b.flat);
    auto** const table =
        static_cast<double**>(vm.heap.allocateBuffer((2 * a.rows + b.rows) * sizeof(double*)));
    double** next = table;
    for (const Operand* operand : {&std::as_const(a), &std::as_const(b), &c})
        for (size_t i = 0; i < operand->rows; ++i)
            *next++ = operand->row(i);

    Progress progress(call.name());
    const pyre_status status = pyre->pyre_matmul(a.rows, a.columns, b.columns, table, table + a.rows,
                                                 table + a.rows + b.rows, progress.options());
    if (!call.succeeded(status) || (checksLater && hasNanOnItsEdge(c) && !numbersOnly()))
        return Value::failed();
    return Value(c.array);
}

} // namespace ash
