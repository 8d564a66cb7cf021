// Blocks of doubles, copied once into nested arrays or out of them.
#include "base/standard_floats.h"
#include "embedding/api/guest.h"
#include "vm/limits.h"
#include "vm/memory_limit.h"
#include "vm/scan.h"

#include <algorithm>
#include <numeric>

using namespace ash;

namespace {

using Shape = std::span<const size_t>;

// In numbers. A task fills one huge page.
constexpr size_t kTask = size_t{1} << 18;

constexpr double kFewRows = 1 << 20;

// What nested arrays of this shape take, roughly.
double bytesOf(Shape shape) {
    double arrays = 1;
    double bytes = 0;
    for (const size_t length : shape) {
        bytes += arrays * (sizeof(Array) + static_cast<double>(length) * sizeof(Value));
        arrays *= static_cast<double>(length);
    }
    return bytes;
}

// Such a row is a buffer of its own, and not a cell.
bool isLong(size_t width) {
    return width * sizeof(Value) > Heap::kLargestCell;
}

size_t productOf(Shape shape) {
    return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies());
}

// Calls copy(first, count) for runs of items that have about kTask numbers in all. Most of the time goes to
// faulting in new pages, which cores can share.
template <typename Copy>
void inTasks(size_t items, size_t numbersInItem, Copy copy) {
    const size_t run = std::max<size_t>(kTask / std::max<size_t>(numbersInItem, 1), 1);
    base::forEachTask((items + run - 1) / run,
                      [&](size_t task) { copy(task * run, std::min(run, items - task * run)); });
}

// Makes the arrays for one of the host's blocks.
class Importer {
public:
    Importer(Heap& heap, Shape shape, const ptrdiff_t* strides)
        : heap(heap), shape(shape), strides(strides), width(shape.back()) {}

    Array* import(const char* numbers) {
        if (isLong(width))
            longRows = heap.allocateRows(productOf(shape.first(shape.size() - 1)), width * sizeof(Value));
        Array* whole = arrayAt(numbers, 0);
        inTasks(sources.size(), width, [&](size_t firstRow, size_t rows) {
            for (size_t row = firstRow; row < firstRow + rows; ++row)
                inTasks(width, 1, [&](size_t first, size_t count) {
                    copy(step(sources[row], shape.size() - 1, first),
                         static_cast<Value*>(longRows[row]) + first, count);
                });
        });
        return whole;
    }

private:
    const char* step(const char* from, size_t axis, size_t index) const {
        return from + static_cast<ptrdiff_t>(index) * strides[axis];
    }

    // The host's doubles need not be aligned.
    void copy(const char* from, Value* to, size_t count) const {
        const auto copyBy = [&](auto stride) {
            for (size_t i = 0; i < count; ++i)
                to[i] = Value::foreign(loadBytes<double>(from + static_cast<ptrdiff_t>(i) * stride));
        };
        const ptrdiff_t stride = strides[shape.size() - 1];
        stride == sizeof(double) ? copyBy(std::integral_constant<ptrdiff_t, sizeof(double)>())
                                 : copyBy(stride);
    }

    // A short row is filled while it is in the cache, and the long ones later.
    Array* arrayAt(const char* from, size_t axis) {
        const auto length = static_cast<uint32_t>(shape[axis]);
        const bool isRow = axis + 1 == shape.size();
        if (isRow && !longRows.empty()) {
            auto* items = static_cast<Value*>(longRows[sources.size()]);
            sources.push_back(from);
            return new (heap.allocateCell(sizeof(Array))) Array{items, length, length};
        }
        Array* array = newArray(heap, length);
        if (isRow)
            copy(from, array->items, length);
        for (size_t i = 0; i < length && !isRow; ++i)
            array->items[i] = Value(arrayAt(step(from, axis, i), axis + 1));
        array->count = length;
        return array;
    }

    Heap& heap;
    const Shape shape;
    const ptrdiff_t* const strides;
    const size_t width;
    std::vector<void*> longRows;
    std::vector<const char*> sources; // of those
};

// Judged by the first elements. It is empty if the value cannot be a block.
Shape likelyShape(Heap& heap, Value value, size_t* lengths) {
    size_t rank = 0;
    for (; value.isArray() && rank < ASH_MAX_RANK; ++rank) {
        lengths[rank] = value.array()->count;
        value = lengths[rank] > 0 ? value.array()->items[0] : Value(0.0);
    }
    // An array may occur many times over, so a small value can have any size as a block.
    double rows = 1;
    for (size_t axis = 0; axis + 1 < rank; ++axis)
        rows *= static_cast<double>(lengths[axis]);
    const auto held = static_cast<double>(heap.heldBytes());
    const double bytes = bytesOf({lengths, rank});
    const bool fits =
        bytes <= held || (rows <= std::max(held / sizeof(Value), kFewRows) && heap.hasRoom(bytes));
    return {lengths, value.isNumber() && fits ? rank : 0};
}

bool isArrayOf(Value value, size_t length) {
    return value.isArray() && value.array()->count == length;
}

// Only a NaN can be something else than a number, and a test for that vectorises along with the copy.
bool exportNumbers(std::span<const Value> values, double* to) {
    double nans = 0;
    for (size_t i = 0; i < values.size(); ++i) {
        to[i] = values[i].number();
        nans = to[i] != to[i] ? 1 : nans;
    }
    return nans == 0 || !holdsTypeFrom(Type::Boolean, values);
}

// False unless each item is a block of that shape, or with no shape a number.
bool exportItems(std::span<const Value> items, Shape shape, double* to) {
    if (shape.empty())
        return exportNumbers(items, to);
    const size_t size = productOf(shape);
    return std::ranges::all_of(items, [&](Value item) {
        return isArrayOf(item, shape[0]) &&
               exportItems(item.array()->elements(), shape.subspan(1), std::exchange(to, to + size));
    });
}

bool exportBlock(const Array& array, Shape shape, double* to) {
    const Shape ofItem = shape.subspan(1);
    const size_t size = productOf(ofItem);
    std::atomic<bool> isBlock = true;
    inTasks(array.count, size, [&](size_t first, size_t count) {
        if (isBlock && !exportItems(array.elements().subspan(first, count), ofItem, to + first * size))
            isBlock = false;
    });
    return isBlock;
}

} // namespace

ash_status ash_new_numbers(ash_vm* vm, const double* numbers, size_t rank, const size_t* shape,
                           const ptrdiff_t* strides, ash_value* array) {
    return guarded(vm, __func__, [&] {
        require(rank >= 1 && rank <= ASH_MAX_RANK, "the rank is not from 1 to ASH_MAX_RANK");
        require(shape && array, "the shape or the place for the array is NULL");
        require(numbers || std::count(shape, shape + rank, 0) > 0, "the numbers are NULL");
        const base::StandardFloats floats; // a signalling NaN must not trap, and workers inherit the mode
        Heap& heap = vm->session.vm.heap;
        if (*std::max_element(shape, shape + rank) > kMaxArrayElements)
            passLimit(MemoryLimit::Array);
        const double bytes = bytesOf({shape, rank});
        if (!isLong(shape[rank - 1]) && heap.hasRoom(bytes))
            heap.expectCells(static_cast<size_t>(bytes));
        vm->collectIfDue();
        if (!heap.hasRoom(bytes))
            passLimit(MemoryLimit::Heap);
        std::array<ptrdiff_t, ASH_MAX_RANK> steps{};
        for (size_t axis = rank, step = sizeof(double); axis-- > 0; step *= shape[axis])
            steps[axis] = strides ? strides[axis] : static_cast<ptrdiff_t>(step);
        Importer importer(heap, {shape, rank}, steps.data());
        *array = vm->handles.hold(Value(importer.import(reinterpret_cast<const char*>(numbers))));
    });
}

size_t ash_shape(ash_vm* vm, ash_value value, size_t shape[ASH_MAX_RANK]) {
    size_t rank = 0;
    guarded(vm, __func__, [&] {
        require(shape, "the place for the shape is NULL");
        rank = likelyShape(vm->session.vm.heap, vm->handles.find(value), shape).size();
    });
    return rank;
}

ash_status ash_read_numbers(ash_vm* vm, ash_value value, double* numbers, size_t count) {
    bool isBlock = false;
    const ash_status status = guarded(vm, __func__, [&] {
        const Value found = vm->valueOf(value, "the value", kArrays);
        std::array<size_t, ASH_MAX_RANK> lengths{};
        const Shape shape = likelyShape(vm->session.vm.heap, found, lengths.data());
        require(shape.empty() || count == productOf(shape), "the count is not the product of the shape");
        require(numbers || count == 0, "the place for the numbers is NULL");
        const base::StandardFloats floats; // workers inherit the mode
        isBlock = !shape.empty() && exportBlock(*found.array(), shape, numbers);
        // Mixed arrays are common, and throwing is slow.
        if (!isBlock)
            vm->error = "ash_read_numbers: the value is not equally long rows of numbers";
    });
    return status == ASH_OK && !isBlock ? ASH_INVALID_ARGUMENT : status;
}
