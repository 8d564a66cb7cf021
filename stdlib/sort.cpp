// Numbers are sorted by their bits. The rest takes a merge sort of our own, since the standard ones may leave
// the array's bounds when the order is inconsistent, as a careless comparator's is, and cannot stop for an
// error.
#include "stdlib/sort.h"

#include "stdlib/compute/operand.h"
#include "stdlib/numbers/radix.h"
#include "vm/callback.h"
#include "vm/text.h"

#include <algorithm>

namespace ash {

namespace {

// What an order says of two values. The first two are also the steps that a merge takes.
enum Verdict : size_t { kKeep = 0, kSwap = 1, kFailed = 2 };

// Without a branch on the verdict, which would be a coin toss.
template <typename Order>
bool merge(const Value* left, const Value* middle, const Value* end, Value* out, Order order) {
    const Value* right = middle;
    while (left != middle && right != end) {
        const uint64_t x = left->bits();
        const uint64_t y = right->bits();
        const Verdict verdict = order(Value::fromBits(x), Value::fromBits(y));
        if (verdict == kFailed)
            return false;
        *out++ = Value::fromBits(x ^ ((x ^ y) & -verdict));
        left += 1 - verdict;
        right += verdict;
    }
    while (left != middle)
        *out++ = *left++;
    while (right != end)
        *out++ = *right++;
    return true;
}

// Two arrays that the script cannot reach. `from` always holds every value.
struct Copies {
    Copies(Vm& vm, const Array* array)
        : from(newArray(vm.heap, array->elements())), to(newArray(vm.heap, array->elements())),
          keepFrom(vm, Value(from)), keepTo(vm, Value(to)) {}

    Array* from;
    Array* to;
    Root keepFrom;
    Root keepTo;
};

template <typename Order>
Value sortCopies(Vm& vm, Array* array, const Copies& copies, Order order) {
    Array* from = copies.from;
    Array* to = copies.to;
    const size_t count = from->count;
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t first = 0; first < count; first += 2 * width) {
            if (isInterrupted())
                return vm.stop(Failure::Kind::Interrupted);
            if (!merge(from->items + first, from->items + std::min(first + width, count),
                       from->items + std::min(first + 2 * width, count), to->items + first, order))
                return Value::failed();
        }
        std::swap(from, to);
    }
    reserve(vm.heap, array, count);
    array->count = 0;
    append(vm.heap, array, from->elements());
    return Value(array);
}

Value sortByBits(Vm& vm, Array* array) {
    Array* sorted = newResultArray(vm.heap, array->count);
    if (!sortNumbers({numbersOf(*array), array->count}, {numbersOf(*sorted), sorted->count}))
        return vm.stop(Failure::Kind::Interrupted);
    std::ranges::copy(sorted->elements(), array->items);
    return Value(array);
}

} // namespace

Value sortPlain(Vm& vm, Array* array) {
    if (array->count < 2)
        return Value(array);
    if (firstUnsuited(*array, Wanted::NumbersButNan) == array->count)
        return sortByBits(vm, array);
    const Value first = array->items[0];
    for (const Value other : array->elements().subspan(1)) {
        if (first.isNumber() ? other.isNumber() : first.isString() && other.isString())
            continue;
        const auto explain = [](const Failure& failure) {
            return "the array holds " + describe(failure.culprits[0]) + " and " +
                   describe(failure.culprits[1]) +
                   "\nwithout a comparator, all must be numbers or all strings";
        };
        return vm.raise("sort() cannot compare these values", explain, {first, other});
    }
    if (first.isNumber()) {
        const auto explain = [](const Failure&) -> std::string {
            return "leave it out first: filter(xs, forge(x) { yield not is_nan(x); })";
        };
        return vm.raise("sort() cannot order nan, which is element " +
                            std::to_string(firstUnsuited(*array, Wanted::NumbersButNan)),
                        explain);
    }
    const Copies copies(vm, array);
    return sortCopies(vm, array, copies, [](Value x, Value y) {
        return static_cast<Verdict>(x.string()->view() > y.string()->view());
    });
}

Value sortWith(Vm& vm, Array* array, Value comparator) {
    const Copies copies(vm, array);
    const Callback<2> compare(vm, comparator);
    return sortCopies(vm, array, copies, [&](Value x, Value y) {
        const Value answer = compare(x, y);
        if (answer.isNumber()) [[likely]]
            return static_cast<Verdict>(answer.number() > 0);
        const auto explain = [](const Failure& failure) {
            return "it gave " + describe(failure.culprits[0]) + "; for ascending numbers, yield x - y";
        };
        if (!answer.isFailed())
            vm.raise("sort() comparator must return a number", explain, {answer});
        return kFailed;
    });
}

} // namespace ash
