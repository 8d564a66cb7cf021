#include "stdlib/compute/sample_results.h"

#include "stdlib/compute/operand.h"

#include <algorithm>
#include <new>
#include <utility>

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
constexpr size_t kLongestPerSpare = 4;
constexpr size_t kMostOverAverage = 32;

// Fewer results tell little of how far the others spread, so the rows share this many numbers, within bounds.
constexpr size_t kEnoughToJudge = 16;
constexpr size_t kRoomForGuess = size_t{1} << 22;

// Many results of one length go through a window too, which is large enough to keep a GPU busy. It shrinks at
// the end, when the results take the most memory.
constexpr size_t kEvenWindow = size_t{1} << 22;
constexpr size_t kFewestEvenRows = size_t{1} << 18;
constexpr size_t kLastEvenRows = size_t{1} << 15;

} // namespace

SampleResults::SampleResults(Vm& vm, const ComputeCall& call, size_t count)
    : vm(vm), call(call), count(count), results(newArray(vm.heap, count)), strays(newArray(vm.heap, 0)),
      keepResults(vm, Value(results)), keepStrays(vm, Value(strays)) {}

void SampleResults::store(uint64_t index, Value value) {
    hasGarbage = true;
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
    if (kernel.shape.isNumber())
        return true;
    hasRows = true;
    std::fill(results->items + results->count, results->items + count, Value::failed());
    results->count = static_cast<uint32_t>(count);
    if (kernel.widthWord)
        return true;
    if (!hasRoomFor(call, vm.heap, count, width, width == 1))
        return false;
    if (!needsWindows())
        request.output = makeRows(count * width);
    return true;
}

size_t SampleResults::evenRows() const {
    return std::max(kEvenWindow / width, kFewestEvenRows);
}

bool SampleResults::needsWindows() const {
    return hasRows && (translation->widthWord || count > evenRows());
}

double* SampleResults::makeRows(size_t numbers) {
    if (numbers > room)
        rows.reset(); // or realloc() would copy them
    auto* const resized = static_cast<double*>(std::realloc(rows.get(), numbers * sizeof(double)));
    if (!resized)
        throw std::bad_alloc();
    [[maybe_unused]] const double* freed = rows.release();
    rows.reset(resized);
    room = numbers;
    return rows.get();
}

SampleResults::Widths SampleResults::takeRows(size_t end) {
    Widths widths;
    for (size_t i = first; i < end; ++i) {
        Value& result = results->items[i];
        size_t used = width;
        if (result.isFailed())
            result = kernel::readResult(vm, *translation, {rows.get() + (i - first) * width, width}, &used);
        else if (translation->widthWord)
            used = kernel::widthOfResult(*translation, result);
        const size_t length = used - translation->fixedWidth;
        widths = {std::min(widths.shortest, length), std::max(widths.longest, length), widths.total + length};
    }
    return widths;
}

void SampleResults::openWindow(pyre_window& window) {
    // Reading rows makes no garbage, but can use the room of what ordinary calls have left.
    if (vm.heap.collectionDue() && std::exchange(hasGarbage, false))
        vm.collect();
    const auto [shortest, longest, total] = takeRows(window.first);
    if (!translation->widthWord) {
        first = window.first;
        window.output_width = width;
        const size_t left = count - first;
        window.count = std::min(left, std::clamp(left / 2, kLastEvenRows, evenRows()));
        window.output = makeRows(window.count * width);
        return;
    }
    const size_t seen = std::max<size_t>(window.first - first, 1);
    const size_t taken = total + seen * translation->fixedWidth;
    numbersTaken += taken;
    const size_t spread = longest - std::min(shortest, longest);
    const size_t spare = spread == 0 ? 0 : std::max(spread, longest / kLongestPerSpare);
    size_t longestAllowed = std::min(longest + spare, kMostOverAverage * total / seen);
    if (seen < kEnoughToJudge)
        longestAllowed =
            std::clamp(kRoomForGuess / (count - window.first), 2 * longest, kMostOverAverage * longest);
    width = translation->fixedWidth + longestAllowed + kSpareNumbers;
    first = window.first;
    translation->data[translation->widthWord.value_or(0)] = window.output_width = width;
    const size_t ample = width < 2 * taken / seen ? std::min(kEvenGrowth * numbersTaken, kAmpleWindow) : 0;
    const size_t numbers = std::bit_floor(std::max({kLeastWindow, numbersTaken / kResultsPerWindow, ample}));
    window.count = std::min(count - first, std::max(numbers / width, kFewestRows));
    window.output =
        makeRows(std::max(room, std::bit_ceil(window.count * width))); // so that it seldom changes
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
