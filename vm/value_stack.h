// The registers of every running call, in one block that never moves while a script runs.
//
// A new call does not clear its registers, so they may hold stale values. Those are harmless because every
// collection marks all below the top and clears all above it: no slot can point to freed memory. `limit` is
// a high-water mark that rises on demand, and bounds that clearing.
#pragma once

#include "vm/value.h"

#include <cstddef>

namespace ash {

class ValueStack {
public:
    // Slots past the limit that a builtin may use for its roots without asking.
    static constexpr size_t kSlack = 16;

    ValueStack() = default;
    ~ValueStack();
    ValueStack(const ValueStack&) = delete;
    ValueStack& operator=(const ValueStack&) = delete;

    // Only while nothing runs. Settles for less if the address space is short.
    void reserve(size_t values);

    // False if the slots up to `end` cannot be had: the stack has overflowed.
    bool reach(const Value* end) { return end <= limit || raiseLimit(end); }

    // A caller's dead registers may lie above `top`, by up to `largestFrame`.
    void clearAbove(Value* top, size_t largestFrame);

    Value* bottom() const { return first; }

private:
    friend struct NativeLayout;

    bool raiseLimit(const Value* end);
    void release();

    Value* limit = nullptr;
    Value* first = nullptr;
    size_t capacity = 0;
};

} // namespace ash
