#include "embedding/api/handles.h"

#include <algorithm>
#include <atomic>
#include <new>

namespace ash {

namespace {

constexpr size_t kFewSlots = 4096;

// Each VM starts far from the one before, so that a value of another is seldom taken for its own.
uint16_t firstStamp() {
    static std::atomic<uint16_t> next = 0;
    return next += 40503;
}

uint32_t slotOf(ash_value handle) {
    return static_cast<uint32_t>(handle.opaque);
}

ash_value handleOf(Value object, uint16_t stamp, uint32_t slot) {
    return {Value::tagOf(object.type()) | uint64_t{stamp} << 32 | slot};
}

} // namespace

Handles::Handles(std::vector<Value>& roots) : slots(roots), latestStamp(firstStamp()) {}

void Handles::reserve(size_t more) {
    const size_t wanted = slots.size() + more;
    if (wanted >= kNoSlot)
        throw std::bad_alloc();
    if (wanted > std::min(slots.capacity(), stamps.capacity())) {
        stamps.reserve(std::max(wanted, 2 * slots.size()));
        slots.reserve(stamps.capacity());
    }
}

ash_value Handles::hold(Value value) {
    if (!value.isObject())
        return {value.isNone() ? Value::none().bits() : value.bits()};
    if (firstFree == kNoSlot) {
        reserve(1);
        slots.emplace_back();
        stamps.emplace_back();
        freeSlot(static_cast<uint32_t>(slots.size() - 1));
    }
    const uint32_t slot = firstFree;
    firstFree = static_cast<uint32_t>(slots[slot].bits());
    slots[slot] = value;
    stamps[slot] = ++latestStamp;
    return handleOf(value, latestStamp, slot);
}

Value Handles::find(ash_value handle) const {
    const Value given = Value::fromBits(handle.opaque);
    if (given.isNumber())
        return Value::foreign(given.number());
    if (given.isBoolean())
        return Value::boolean(given.truth());
    if (given.isNone())
        return Value::none();
    const uint32_t slot = slotOf(handle);
    const bool isHeld = slot < slots.size() && slots[slot].isObject() &&
                        handleOf(slots[slot], stamps[slot], slot).opaque == handle.opaque;
    return isHeld ? slots[slot] : Value::failed();
}

void Handles::freeSlot(uint32_t slot) {
    slots[slot] = Value::fromBits(firstFree);
    firstFree = slot;
}

void Handles::release(ash_value handle) noexcept {
    if (!find(handle).isObject())
        return;
    freeSlot(slotOf(handle));
    if (++released >= slots.size() && slots.size() > kFewSlots)
        dropLastFreeSlots();
}

// Every collection goes through all slots, and one large argument may have needed millions.
void Handles::dropLastFreeSlots() {
    while (!slots.empty() && !slots.back().isObject())
        slots.pop_back();
    stamps.resize(slots.size());
    firstFree = kNoSlot;
    for (auto slot = static_cast<uint32_t>(slots.size()); slot-- > 0;)
        if (!slots[slot].isObject())
            freeSlot(slot);
    released = 0;
}

} // namespace ash
