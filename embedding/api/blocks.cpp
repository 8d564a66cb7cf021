// Blocks of doubles, copied once into nested arrays or out of them.
#include "base/standard_floats.h"
#include "embedding/api/guest.h"
#include "vm/memory_limit.h"
#include "vm/scan.h"

#include <algorithm>
#include <cstring>

using namespace ash;

namespace {

using Shape = std::span<const size_t>;

// Elements in one task of a long row. A part is checked and copied while it is in the cache.
constexpr size_t kPart = size_t{1} << 18;
constexpr size_t kCached = 4096;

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

// Most of the time goes to faulting in new pages, which cores can share.
template <typename Copy>
void inParts(size_t count, Copy copy) {
    base::forEachTask((count + kPart - 1) / kPart, [&](size_t part) {
        const size_t end = std::min((part + 1) * kPart, count);
        for (size_t first = part * kPart; first < end; first += kCached)
            copy(first, std::min(kCached, end - first));
    });
}

// The host's doubles need not be aligned.
template <typename Stride>
void copyIn(const char* from, Stride stride, Value* to, size_t count) {
    for (size_t i = 0; i < count; ++i)
        to[i] = Value::foreign(loadBytes<double>(from + static_cast<ptrdiff_t>(i) * stride));
}

Array* arraysOf(Heap& heap, const char* from, Shape shape, const ptrdiff_t* strides) {
    Array* array = newArray(heap, shape[0]);
    const ptrdiff_t stride = strides[0];
    const auto at = [&](size_t index) { return from + static_cast<ptrdiff_t>(index) * stride; };
    if (shape.size() > 1) {
        for (size_t i = 0; i < shape[0]; ++i)
            array->items[i] = Value(arraysOf(heap, at(i), shape.subspan(1), strides + 1));
    } else {
        inParts(shape[0], [&](size_t first, size_t count) {
            if (stride == sizeof(double))
                copyIn(at(first), std::integral_constant<ptrdiff_t, sizeof(double)>(), array->items + first,
                       count);
            else
                copyIn(at(first), stride, array->items + first, count);
        });
    }
    array->count = static_cast<uint32_t>(shape[0]);
    return array;
}

// Visits the innermost arrays in order. False at the first array that has another length, or that `visit`
// refuses.
template <typename Visit>
bool forEachRow(Value value, Shape shape, Visit visit) {
    if (!value.isArray() || value.array()->count != shape[0])
        return false;
    if (shape.size() == 1)
        return visit(value.array()->elements());
    return std::ranges::all_of(value.array()->elements(),
                               [&](Value row) { return forEachRow(row, shape.subspan(1), visit); });
}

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
    const bool fits = bytes <= held || (rows <= std::max(held / sizeof(Value), kFewRows) && heap.hasRoom(bytes));
    return {lengths, value.isNumber() && fits ? rank : 0};
}

bool copyOut(std::span<const Value> row, double* to) {
    std::atomic<bool> areNumbers = true;
    inParts(row.size(), [&](size_t first, size_t count) {
        if (holdsTypeFrom(Type::Boolean, row.subspan(first, count)))
            areNumbers = false;
        else
            std::memcpy(to + first, &row[first], count * sizeof(double));
    });
    return areNumbers;
}

} // namespace

ash_status ash_new_numbers(ash_vm* vm, const double* numbers, size_t rank, const size_t* shape,
                           const ptrdiff_t* strides, ash_value* array) {
    return allocating(vm, __func__, [&] {
        require(rank >= 1 && rank <= ASH_MAX_RANK, "the rank is not from 1 to ASH_MAX_RANK");
        require(shape && array, "the shape or the place for the array is NULL");
        require(numbers || std::count(shape, shape + rank, 0) > 0, "the numbers are NULL");
        const base::StandardFloats floats; // a signalling NaN must not trap, and workers inherit the mode
        Heap& heap = vm->session.vm.heap;
        if (!heap.hasRoom(bytesOf({shape, rank})))
            passLimit(MemoryLimit::Heap);
        std::array<ptrdiff_t, ASH_MAX_RANK> steps{};
        for (size_t axis = rank, step = sizeof(double); axis-- > 0; step *= shape[axis])
            steps[axis] = strides ? strides[axis] : static_cast<ptrdiff_t>(step);
        *array = vm->handles.hold(
            Value(arraysOf(heap, reinterpret_cast<const char*>(numbers), {shape, rank}, steps.data())));
    });
}

size_t ash_shape(ash_vm* vm, ash_value value, size_t shape[ASH_MAX_RANK]) {
    size_t rank = 0;
    guarded(vm, __func__, [&] {
        require(shape, "the place for the shape is NULL");
        const Value found = vm->handles.find(value);
        const Shape likely = likelyShape(vm->session.vm.heap, found, shape);
        const auto startsWithNumber = [](std::span<const Value> row) {
            return row.empty() || row[0].isNumber();
        };
        rank = !likely.empty() && forEachRow(found, likely, startsWithNumber) ? likely.size() : 0;
    });
    return rank;
}

ash_status ash_read_numbers(ash_vm* vm, ash_value value, double* numbers, size_t count) {
    bool isBlock = false;
    const ash_status status = guarded(vm, __func__, [&] {
        const Value found = vm->valueOf(value, "the value", kArrays);
        std::array<size_t, ASH_MAX_RANK> lengths{};
        const Shape shape = likelyShape(vm->session.vm.heap, found, lengths.data());
        size_t product = 1;
        for (const size_t length : shape)
            product *= length;
        require(shape.empty() || count == product, "the count is not the product of the shape");
        require(numbers || count == 0, "the place for the numbers is NULL");
        const base::StandardFloats floats; // workers inherit the mode
        isBlock = !shape.empty() && forEachRow(found, shape, [&](std::span<const Value> row) {
            return copyOut(row, std::exchange(numbers, numbers + row.size()));
        });
        // Mixed arrays are common, and throwing is slow.
        if (!isBlock)
            vm->error = "ash_read_numbers: the value is not equally long rows of numbers";
    });
    return status == ASH_OK && !isBlock ? ASH_INVALID_ARGUMENT : status;
}
