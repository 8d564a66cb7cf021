// The values that the host holds. A string, array, map or function crosses as the number of a slot among the
// Vm's roots, with a stamp. So no bits from the host become a pointer, and a stale value is noticed.
#pragma once

#include "vm/value.h"

#include <ash.h>

#include <vector>

namespace ash {

class Handles {
public:
    explicit Handles(std::vector<Value>& roots);

    ash_value hold(Value value);

    // After this, so many calls of hold() cannot throw.
    void reserve(size_t more);

    // Value::failed() if it is not held.
    Value find(ash_value handle) const;

    void release(ash_value handle) noexcept;

private:
    static constexpr uint32_t kNoSlot = UINT32_MAX;

    void freeSlot(uint32_t slot);
    void dropLastFreeSlots();

    std::vector<Value>& slots; // a free one holds the number of the next
    std::vector<uint16_t> stamps;
    uint32_t firstFree = kNoSlot;
    uint16_t latestStamp;
    size_t released = 0; // since the slots were last shortened
};

} // namespace ash
