// Builtins that make vectors and matrices, or rearrange them.
#include "stdlib/numbers/making.h"

#include "compiler/kernel/library.h"
#include "stdlib/builtins.h"
#include "stdlib/compute/operand.h"
#include "vm/call_hints.h"
#include "vm/range.h"
#include "vm/text.h"

#include <algorithm>
#include <cmath>

namespace ash {

namespace {

Value range(const BuiltinCall& call) {
    const Value length = rangeLength(call);
    if (length.isFailed())
        return length;
    const auto count = static_cast<size_t>(length.number());
    if (!hasRoomFor(call, call.vm.heap, count, 1, true))
        return Value::failed();
    const Range numbers = Range::of(call.args);
    Array* result = newResultArray(call.vm.heap, count);
    for (int32_t i = 0; i < static_cast<int32_t>(count); ++i)
        numbersOf(*result)[i] = numbers.at(i);
    return Value(result);
}

Value linspace(const BuiltinCall& call) {
    uint64_t count = 0;
    if (!call.checkArity() || !isNumber(call, "start", call.args[0], Wanted::FiniteNumbers) ||
        !isNumber(call, "end", call.args[1], Wanted::FiniteNumbers) ||
        !call.whole("count", call.args[2], 0, count) || !hasRoomFor(call, call.vm.heap, count, 1, true))
        return Value::failed();
    Array* result = newResultArray(call.vm.heap, count);
    spaceEvenly(call.args[0].number(), call.args[1].number(), {numbersOf(*result), count});
    return Value(result);
}

Operand newZeros(Heap& heap, size_t rows, size_t columns, bool flat) {
    const Operand result = newResult(heap, rows, columns, flat);
    for (size_t i = 0; i < (flat ? 1 : rows); ++i)
        std::fill_n(result.row(i), flat ? rows : columns, 0.0);
    return result;
}

Value zeros(const BuiltinCall& call) {
    const bool flat = call.args.size() == 1;
    uint64_t rows = 0;
    uint64_t columns = 1;
    if (!call.checkArity() || !call.whole("n", call.args[0], 0, rows) ||
        (!flat && !call.whole("m", call.args[1], 0, columns)) ||
        !hasRoomFor(call, call.vm.heap, rows, columns, flat))
        return Value::failed();
    return Value(newZeros(call.vm.heap, rows, columns, flat).array);
}

Guess zerosHints(CallHints& call) {
    return call.count() == 1 ? hints::numbers(call) : hints::matrix(call);
}

Value identity(const BuiltinCall& call) {
    uint64_t n = 0;
    if (!call.checkArity() || !call.whole("n", call.args[0], 0, n) ||
        !hasRoomFor(call, call.vm.heap, n, n, false))
        return Value::failed();
    const Operand result = newZeros(call.vm.heap, n, n, false);
    for (size_t i = 0; i < n; ++i)
        result.row(i)[i] = 1;
    return Value(result.array);
}

Value transpose(const BuiltinCall& call) {
    if (!call.checkArity())
        return Value::failed();
    if (call.args[0].isArray() && std::ranges::all_of(call.args[0].array()->elements(), isEmptyArray))
        return Value(newArray(call.vm.heap, 0));
    Operand from{"rows"};
    if (!readShape(call, call.args[0], from))
        return Value::failed();
    if (from.flat)
        return call.failType("rows[0]", from.array->items[0], "an array");
    if (!hasRoomFor(call, call.vm.heap, from.columns, from.rows, false))
        return Value::failed();

    // In bands, so that the lines being read stay in the cache until they are used up.
    constexpr size_t kBand = 32;
    const Operand to = newResult(call.vm.heap, from.columns, from.rows, false);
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

Guess transposeHints(CallHints& call) {
    return call.arrayOf(call.rowOf(call.elementsOf(call.element())));
}

Value column(const BuiltinCall& call) {
    Operand rows{"rows"};
    if (!call.checkArity() || !readVector(call, call.args[0], rows))
        return Value::failed();
    const bool byKey = call.args[1].isString();
    if (!byKey && !call.args[1].isNumber())
        return call.failType("the second argument", call.args[1], "an index or a key");
    uint64_t index = 0;
    if (!byKey && !call.whole("index", call.args[1], 0, index))
        return Value::failed();

    Array* result = newArray(call.vm.heap, rows.rows);
    for (size_t i = 0; i < rows.rows; ++i) {
        const Value row = rows.array->items[i];
        if (!row.is(byKey ? Type::Map : Type::Array))
            return call.failType(rows.rowName(i), row, byKey ? "a map" : "an array");
        if (!byKey && index >= row.array()->count)
            return call.fail(rows.rowName(i) + " has " + counted(row.array()->count, "element") +
                             ", so there is no index " + std::to_string(index));
        const Value* found = byKey ? row.map()->find(call.args[1].string()) : row.array()->items + index;
        if (!found)
            return call.fail(rows.rowName(i) + " has no key " + preview(call.args[1]));
        push(call.vm.heap, result, *found);
    }
    return Value(result);
}

Guess columnHints(CallHints& call) {
    return call.arrayOf(call.either(call.elementsOf(call.element()), call.valuesOf(call.element())));
}

constexpr Builtin kBuiltins[] = {
    {"range(end), or range(start, end), or range(start, end, step)",
     "The numbers from `start`, or 0, up to but not including `end`, in steps of `step`, or 1. With `each`, "
     "no array is made.",
     range,
     {1, 3},
     kArrays,
     {.kernel = {kernel::makeRange}, .hints = hints::numbers}},
    {"linspace(start, end, count)",
     "So many evenly spaced numbers, both ends included.",
     linspace,
     3,
     kArrays,
     {.kernel = {kernel::evenlySpaced}, .hints = hints::numbers}},
    {"zeros(n), or zeros(n, m)",
     "An array of `n` zeros, or of `n` rows of `m` zeros.",
     zeros,
     {1, 2},
     kArrays,
     {.kernel = {kernel::makeZeros}, .hints = zerosHints}},
    {"identity(n)",
     "The identity matrix, as `n` rows.",
     identity,
     1,
     kArrays,
     {.kernel = {kernel::makeIdentity}, .hints = hints::matrix}},
    {"transpose(rows)",
     "A new array of rows: the columns of the given ones.",
     transpose,
     1,
     kArrays,
     {.kernel = {kernel::transposeRows}, .hints = transposeHints}},
    {"column(rows, index), or column(rows, key)",
     "A new array of that element or field of each row.",
     column,
     2,
     kArrays,
     {.kernel = {kernel::columnOfRows}, .hints = columnHints}},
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
