#include "vm/value_stack.h"

#include <algorithm>
#include <new>
#include <sys/mman.h>

namespace ash {

namespace {

constexpr size_t kLimitStep = 256;
constexpr size_t kSmallestUseful = 65536;

} // namespace

ValueStack::~ValueStack() {
    release();
}

void ValueStack::release() {
    if (first)
        munmap(first, (capacity + kSlack) * sizeof(Value));
}

void ValueStack::reserve(size_t values) {
    for (; values > capacity && values >= kSmallestUseful; values /= 2) {
        void* mapped = mmap(nullptr, (values + kSlack) * sizeof(Value), PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (mapped == MAP_FAILED)
            continue;
        release();
        limit = first = static_cast<Value*>(mapped);
        capacity = values;
    }
    if (!first)
        throw std::bad_alloc();
}

bool ValueStack::raiseLimit(const Value* end) {
    const auto wanted = static_cast<size_t>(end - first);
    if (wanted > capacity)
        return false;
    limit = first + std::min(wanted + kLimitStep, capacity);
    return true;
}

void ValueStack::clearAbove(Value* top, size_t largestFrame) {
    std::fill(top, limit + kSlack, Value(0.0));
    limit = std::min(limit, top + largestFrame + kLimitStep);
}

} // namespace ash
