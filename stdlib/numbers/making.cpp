// Builtins that make vectors and matrices, or rearrange them.
#include "stdlib/numbers/making.h"

#include "stdlib/builtins.h"
#include "stdlib/compute/operand.h"
#include "vm/range.h"
#include "vm/text.h"

#include <algorithm>
#include <cmath>

namespace ash {

namespace {

Value range(Vm& vm, Arguments args) {
    const Value length = rangeLength(vm, args);
    if (length.isFailed())
        return length;
    const auto count = static_cast<size_t>(length.number());
    if (!hasRoomFor(ComputeCall(vm, "range"), vm.heap, count, 1, true))
        return Value::failed();
    const Range numbers = Range::of(args);
    Array* result = newResultArray(vm.heap, count);
    for (int32_t i = 0; i < static_cast<int32_t>(count); ++i)
        numbersOf(*result)[i] = numbers.at(i);
    return Value(result);
}

Value linspace(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "linspace");
    uint64_t count = 0;
    if (!call.takes(args, 3, 3) || !isNumber(call, "start", args[0], Wanted::FiniteNumbers) ||
        !isNumber(call, "end", args[1], Wanted::FiniteNumbers) || !call.whole("count", args[2], 0, count) ||
        !hasRoomFor(call, vm.heap, count, 1, true))
        return Value::failed();
    Array* result = newResultArray(vm.heap, count);
    spaceEvenly(args[0].number(), args[1].number(), {numbersOf(*result), count});
    return Value(result);
}

Operand newZeros(Heap& heap, size_t rows, size_t columns, bool flat) {
    const Operand result = newResult(heap, rows, columns, flat);
    for (size_t i = 0; i < (flat ? 1 : rows); ++i)
        std::fill_n(result.row(i), flat ? rows : columns, 0.0);
    return result;
}

Value zeros(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "zeros");
    const bool flat = args.size() == 1;
    uint64_t rows = 0;
    uint64_t columns = 1;
    if (!call.takes(args, 1, 2) || !call.whole("n", args[0], 0, rows) ||
        (!flat && !call.whole("m", args[1], 0, columns)) || !hasRoomFor(call, vm.heap, rows, columns, flat))
        return Value::failed();
    return Value(newZeros(vm.heap, rows, columns, flat).array);
}

Value identity(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "identity");
    uint64_t n = 0;
    if (!call.takes(args, 1, 1) || !call.whole("n", args[0], 0, n) || !hasRoomFor(call, vm.heap, n, n, false))
        return Value::failed();
    const Operand result = newZeros(vm.heap, n, n, false);
    for (size_t i = 0; i < n; ++i)
        result.row(i)[i] = 1;
    return Value(result.array);
}

Value transpose(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "transpose");
    if (!call.takes(args, 1, 1))
        return Value::failed();
    if (args[0].isArray() && std::ranges::all_of(args[0].array()->elements(), isEmptyArray))
        return Value(newArray(vm.heap, 0));
    Operand from{"rows"};
    if (!readShape(call, args[0], from))
        return Value::failed();
    if (from.flat)
        return call.failType("rows[0]", from.array->items[0], "an array");
    if (!hasRoomFor(call, vm.heap, from.columns, from.rows, false))
        return Value::failed();

    // In bands, so that the lines being read stay in the cache until they are used up.
    constexpr size_t kBand = 32;
    const Operand to = newResult(vm.heap, from.columns, from.rows, false);
    for (size_t first = 0; first < from.rows; first += kBand) {
        const size_t count = std::min(kBand, from.rows - first);
        std::array<const Value*, kBand> band{};
        for (size_t i = 0; i < count; ++i)
            band[i] = from.array->items[first + i].array()->items;
        for (size_t j = 0; j < from.columns; ++j)
            for (size_t i = 0; i < count; ++i)
                to.array->items[j].array()->items[first + i] = band[i][j];
    }
    return Value(to.array);
}

Value column(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "column");
    Operand rows{"rows"};
    if (!call.takes(args, 2, 2) || !readVector(call, args[0], rows))
        return Value::failed();
    const bool byKey = args[1].isString();
    if (!byKey && !args[1].isNumber())
        return call.failType("the second argument", args[1], "an index or a key");
    uint64_t index = 0;
    if (!byKey && !call.whole("index", args[1], 0, index))
        return Value::failed();

    Array* result = newArray(vm.heap, rows.rows);
    for (size_t i = 0; i < rows.rows; ++i) {
        const Value row = rows.array->items[i];
        if (!row.is(byKey ? Type::Map : Type::Array))
            return call.failType(rows.rowName(i), row, byKey ? "a map" : "an array");
        if (!byKey && index >= row.array()->count)
            return call.fail(rows.rowName(i) + " has " + counted(row.array()->count, "element") +
                             ", so there is no index " + std::to_string(index));
        const Value* found = byKey ? row.map()->find(args[1].string()) : row.array()->items + index;
        if (!found)
            return call.fail(rows.rowName(i) + " has no key " + preview(args[1]));
        push(vm.heap, result, *found);
    }
    return Value(result);
}

constexpr Builtin kBuiltins[] = {
    {"range(end), or range(start, end), or range(start, end, step)",
     "The numbers from `start`, or 0, up to but not including `end`, in steps of `step`, or 1. With `each`, "
     "no "
     "array is made.",
     range},
    {"linspace(start, end, count)", "So many evenly spaced numbers, both ends included.", linspace},
    {"zeros(n), or zeros(n, m)", "An array of `n` zeros, or of `n` rows of `m` zeros.", zeros},
    {"identity(n)", "The identity matrix, as `n` rows.", identity},
    {"transpose(rows)", "A new array of rows: the columns of the given ones.", transpose},
    {"column(rows, index), or column(rows, key)", "A new array of that element or field of each row.",
     column},
};

} // namespace

void spaceEvenly(double start, double end, std::span<double> numbers) {
    if (numbers.size() < 2) {
        std::ranges::fill(numbers, start);
        return;
    }
    // Halving is exact where the width overflows.
    const double scale = std::isfinite(end - start) ? 1 : 2;
    const double width = end / scale - start / scale;
    const auto gaps = static_cast<double>(numbers.size() - 1);
    const double step = width / gaps;
    for (size_t i = 0; i < numbers.size(); ++i) {
        const auto index = static_cast<double>(i);
        numbers[i] = (start / scale + (step != 0 ? index * step : index / gaps * width)) * scale;
    }
    numbers.back() = end;
}

BuiltinGroup makingBuiltins() {
    return {"Vectors and matrices", kBuiltins};
}

} // namespace ash
