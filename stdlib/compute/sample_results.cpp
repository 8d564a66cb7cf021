#include "stdlib/compute/sample_results.h"

#include "stdlib/compute/operand.h"

#include <algorithm>

namespace ash {

namespace {

// Results that vary in length get rows with room to spare, within this. A longer one is made on the host.
constexpr size_t kSpareNumbers = size_t{32} << 20;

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

SampleResults::SampleResults(Vm& vm, size_t count)
    : vm(vm), count(count), results(newArray(vm.heap, count)), strays(newArray(vm.heap, 0)),
      keepResults(vm, Value(results)), keepStrays(vm, Value(strays)) {}

void SampleResults::store(uint64_t index, Value value) {
    if (!translation)
        ++results->count;
    if (!translation || rows || value.isNumber())
        results->items[index] = value;
    else
        append(vm.heap, strays, std::array{Value::count(index), value});
}

bool SampleResults::prepare(const ComputeCall& call, kernel::Translation& kernel, pyre_kernel_call& request) {
    translation = &kernel;
    request.output = numbersOf(*results);
    request.output_width = width = kernel.fixedWidth;
    if (kernel.shape.kind == kernel::Shape::Kind::Number)
        return true;
    if (kernel.widthWord) {
        size_t longest = 0;
        for (const Value known : results->elements())
            longest = std::max(longest, numbersIn(known, kernel.shape));
        const size_t spare = std::min<size_t>(kSpareNumbers / count, std::max(3 * longest, size_t{256}));
        kernel.data[*kernel.widthWord] = request.output_width = width += longest + spare;
    }
    // The rows, and then the results made from them.
    if (!hasRoomFor(call, vm.heap, count, 2 * width, width == 1))
        return false;
    rows.reset(new double[count * width]);
    request.output = rows.get();
    std::fill(results->items + results->count, results->items + count, Value::failed());
    results->count = static_cast<uint32_t>(count);
    return true;
}

Value SampleResults::finish() {
    for (size_t i = 0; rows && i < count; ++i)
        if (results->items[i].isFailed())
            results->items[i] = kernel::readResult(vm, *translation, {&rows[i * width], width});
    for (size_t i = results->count; i < count; ++i)
        results->items[i] = Value::foreign(results->items[i].number());
    results->count = static_cast<uint32_t>(count);
    for (size_t i = 0; i < strays->count; i += 2)
        results->items[static_cast<size_t>(strays->items[i].number())] = strays->items[i + 1];
    return Value(results);
}

} // namespace ash
