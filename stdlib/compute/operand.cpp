#include "stdlib/compute/operand.h"

#include "vm/limits.h"
#include "vm/text.h"

#include <cmath>

namespace ash {

namespace {

bool suits(Value value, Wanted wanted) {
    return wanted == Wanted::Numbers         ? value.isNumber()
           : wanted == Wanted::NumbersButNan ? !std::isnan(value.number())
                                             : std::isfinite(value.number());
}

// With no early exit and no comparison, this vectorises. Only a magnitude past the bound carries into the top
// bit, and whatever is no number is a NaN.
bool anyMagnitudeAbove(double bound, std::span<const Value> values) {
    constexpr uint64_t kMagnitude = ~uint64_t{0} >> 1;
    const uint64_t headroom = kMagnitude - std::bit_cast<uint64_t>(bound);
    uint64_t found = 0;
    for (const Value value : values)
        found |= (value.bits() & kMagnitude) + headroom;
    return found > kMagnitude;
}

Value readRows(const BuiltinCall& call, Value value, Operand& operand) {
    if (!value.isArray())
        return call.failType(operand.name, value, "an array");
    Array& array = *value.array();
    if (array.count == 0)
        return call.fail(std::string(operand.name) + " is empty; it needs at least one row");
    if (!array.items[0].isArray())
        return Value::boolean(readVector(call, value, operand));
    operand.array = &array;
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

} // namespace

std::string Operand::shape() const {
    return flat ? "a flat array of " + counted(array->count, "number")
                : std::to_string(rows) + "x" + std::to_string(columns);
}

size_t firstUnsuited(const Array& array, Wanted wanted) {
    if (wanted == Wanted::Numbers)
        return firstNonNumber(array);
    using Limits = std::numeric_limits<double>;
    if (!anyMagnitudeAbove(wanted == Wanted::FiniteNumbers ? Limits::max() : Limits::infinity(),
                           array.elements()))
        return array.count;
    size_t index = 0;
    while (suits(array.items[index], wanted))
        ++index;
    return index;
}

bool readShape(const BuiltinCall& call, Value value, Operand& operand) {
    return !readRows(call, value, operand).isFailed();
}

bool readVector(const BuiltinCall& call, Value value, Operand& operand) {
    if (!value.isArray()) {
        call.failType(operand.name, value, "an array");
        return false;
    }
    operand.array = value.array();
    operand.flat = true;
    operand.rows = operand.flatIsColumn ? operand.array->count : 1;
    operand.columns = operand.flatIsColumn ? 1 : operand.array->count;
    return true;
}

bool hasSamples(const BuiltinCall& call, const Operand& operand) {
    if (operand.rows == 0)
        call.fail(std::string(operand.name) + " is empty; it needs at least one number");
    return operand.rows > 0;
}

bool holdsNumbers(const BuiltinCall& call, const Operand& operand, Wanted wanted) {
    for (size_t i = 0; i < (operand.flat ? 1 : operand.rows); ++i) {
        const Array& row = operand.flat ? *operand.array : *operand.array->items[i].array();
        if (const size_t bad = firstUnsuited(row, wanted); bad < row.count)
            return isNumber(
                call, (operand.flat ? operand.name : operand.rowName(i)) + "[" + std::to_string(bad) + "]",
                row.items[bad], wanted);
    }
    return true;
}

bool isNumber(const BuiltinCall& call, const std::string& name, Value value, Wanted wanted) {
    if (suits(value, wanted))
        return true;
    if (value.isNumber())
        call.fail(
            name + " is " + preview(value) +
            (wanted == Wanted::FiniteNumbers ? ", not a finite number" : ", which has no place in an order"));
    else
        call.failType(name, value, "a number");
    return false;
}

bool hasRoomFor(const BuiltinCall& call, Heap& heap, size_t rows, size_t columns, bool flat) {
    const double bytesPerRow = static_cast<double>(columns) * sizeof(double) + (flat ? 0 : 2 * sizeof(Array));
    const bool fitsArrays = rows <= kMaxArrayElements && columns <= kMaxArrayElements;
    if (fitsArrays && heap.hasRoom(static_cast<double>(rows) * bytesPerRow))
        return true;
    call.fail("out of memory for " +
                  (flat ? counted(rows * columns, "number")
                        : "a " + std::to_string(rows) + "x" + std::to_string(columns) + " result"),
              fitsArrays ? MemoryLimit::Heap : MemoryLimit::Array);
    return false;
}

Operand newResult(Heap& heap, size_t rows, size_t columns, bool flat) {
    Array* array = newResultArray(heap, flat ? rows * columns : rows);
    for (size_t i = 0; i < rows && !flat; ++i)
        array->items[i] = Value(newResultArray(heap, columns));
    return {"", true, array, flat, rows, columns};
}

} // namespace ash
