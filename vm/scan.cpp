#include "vm/scan.h"

#include "base/workers.h"

#include <algorithm>
#include <atomic>

namespace ash {

namespace {

constexpr size_t kValuesInTask = 1 << 13;
constexpr size_t kLeastShared = 1 << 16;

// With no early exit and no comparison, this vectorises for any unit. A value at or above the tag has its top
// bit set, and loses it when the tag is subtracted.
inline bool anyAtLeast(uint64_t tag, std::span<const Value> values) {
    uint64_t found = 0;
#pragma GCC unroll 4
    for (const Value value : values)
        found |= value.bits() & ~(value.bits() - tag);
    return found >> 63 != 0;
}

#if defined(__x86_64__)
[[gnu::target("avx2"), gnu::flatten]] bool anyAtLeastWithAvx2(uint64_t tag, std::span<const Value> values) {
    return anyAtLeast(tag, values);
}
#endif

bool search(Type least, std::span<const Value> values) {
#if defined(__x86_64__)
    if (values.size() >= 32 && __builtin_cpu_supports("avx2"))
        return anyAtLeastWithAvx2(Value::tagOf(least), values);
#endif
    return anyAtLeast(Value::tagOf(least), values);
}

} // namespace

bool holdsTypeFrom(Type least, std::span<const Value> values) {
    if (values.size() < kLeastShared)
        return search(least, values);
    std::atomic<bool> found = false;
    base::forEachTask((values.size() + kValuesInTask - 1) / kValuesInTask, [&](size_t task) {
        const std::span<const Value> rest = values.subspan(task * kValuesInTask);
        if (!found.load(std::memory_order_relaxed) &&
            search(least, rest.first(std::min(rest.size(), kValuesInTask))))
            found = true;
    });
    return found;
}

} // namespace ash
