#include "stdlib/compute/sample_results.h"

#include "stdlib/compute/operand.h"

#include <algorithm>

namespace ash {

namespace {

// Results that vary in length go through a window of rows that is used again. It has this many numbers, or a
// share of those in the results so far.
constexpr size_t kLeastWindow = size_t{1} << 20;
constexpr size_t kResultsPerWindow = 4;
constexpr size_t kFewestRows = 64;

// Results that fill their rows waste no room, so their windows grow fast, until they keep a large GPU busy.
constexpr size_t kEvenGrowth = 32;
constexpr size_t kAmpleWindow = size_t{1} << 26;

// A row has room for the longest result of the window before, and some to spare, but for no more than so
// many of the average one. A result that does not fit is made on the host.
constexpr size_t kSpareNumbers = 64;
constexpr size_t kMostOverAverage = 32;

size_t numbersIn(Value value, const kernel::Shape& shape) {
    if (shape.kind == kernel::Shape::Kind::Numbers || shape.kind == kernel::Shape::Kind::Scalars)
        return value.isArray() ? value.array()->count : 0;
    size_t total = 0;
    size_t part = 0;
    const auto add = [&](Value item) {
        total += part < shape.parts.size() ? numbersIn(item, shape.parts[part++]) : 0;
    };
    if (value.isArray())
        std::ranges::for_each(value.array()->elements(), add);
    else if (value.isMap())
        value.map()->forEach([&](String*, Value item) { add(item); });
    return total;
}

} // namespace

SampleResults::SampleResults(Vm& vm, const ComputeCall& call, size_t count)
    : vm(vm), call(call), count(count), results(newArray(vm.heap, count)), strays(newArray(vm.heap, 0)),
      keepResults(vm, Value(results)), keepStrays(vm, Value(strays)) {}

void SampleResults::store(uint64_t index, Value value) {
    if (!translation)
        ++results->count;
    if (!translation || hasRows || value.isNumber())
        results->items[index] = value;
    else
        append(vm.heap, strays, std::array{Value::count(index), value});
}

bool SampleResults::prepare(kernel::Translation& kernel, pyre_kernel_call& request) {
    translation = &kernel;
    request.output = numbersOf(*results);
    request.output_width = width = kernel.fixedWidth;
    if (kernel.shape.kind == kernel::Shape::Kind::Number)
        return true;
    hasRows = true;
    std::fill(results->items + results->count, results->items + count, Value::failed());
    results->count = static_cast<uint32_t>(count);
    if (kernel.widthWord)
        return true;
    // The rows, and then the results made from them.
    if (!hasRoomFor(call, vm.heap, count, 2 * width, width == 1))
        return false;
    request.output = makeRows(count * width);
    return true;
}

double* SampleResults::makeRows(size_t numbers) {
    if (numbers > room) {
        rows.reset();
        rows = std::make_unique_for_overwrite<double[]>(numbers);
        room = numbers;
    }
    return rows.get();
}

void SampleResults::takeRows(size_t end) {
    for (size_t i = first; i < end; ++i)
        if (results->items[i].isFailed())
            results->items[i] = kernel::readResult(vm, *translation, {&rows[(i - first) * width], width});
}

void SampleResults::openWindow(pyre_window& window) {
    takeRows(window.first);
    size_t shortest = SIZE_MAX, longest = 0, total = 0;
    for (size_t i = first; i < window.first; ++i) {
        const size_t length = numbersIn(results->items[i], translation->shape);
        shortest = std::min(shortest, length);
        longest = std::max(longest, length);
        total += length;
    }
    const size_t seen = std::max<size_t>(window.first - first, 1);
    const size_t taken = total + seen * translation->fixedWidth;
    numbersTaken += taken;
    const size_t spread = longest - std::min(shortest, longest);
    width =
        translation->fixedWidth + std::min(longest + spread, kMostOverAverage * total / seen) + kSpareNumbers;
    first = window.first;
    translation->data[translation->widthWord.value_or(0)] = window.output_width = width;
    const size_t ample = width < 2 * taken / seen ? std::min(kEvenGrowth * numbersTaken, kAmpleWindow) : 0;
    const size_t numbers = std::bit_floor(std::max({kLeastWindow, numbersTaken / kResultsPerWindow, ample}));
    window.count = std::min(count - first, std::max(numbers / width, kFewestRows));
    window.output = makeRows(std::bit_ceil(window.count * width)); // so that it seldom has to grow
}

Value SampleResults::finish() {
    if (hasRows)
        takeRows(count);
    for (size_t i = results->count; i < count; ++i)
        results->items[i] = Value::foreign(results->items[i].number());
    results->count = static_cast<uint32_t>(count);
    for (size_t i = 0; i < strays->count; i += 2)
        results->items[static_cast<size_t>(strays->items[i].number())] = strays->items[i + 1];
    return Value(results);
}

} // namespace ash
