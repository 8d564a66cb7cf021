// The layout of a deferred value (formula.h): a marker, the array whose shape it has, and its operands.
#pragma once

#include "vm/arrays.h"
#include "vm/formula/elementwise.h"

namespace ash {

// Operations and operands in one formula. A longer one is computed in parts.
constexpr size_t kMostFormulaParts = 32;

struct Deferred {
    Elementwise op;
    size_t parts;
    Value shape;
    std::span<const Value> operands;

    static bool is(Value value) {
        return value.isArray() && value.array()->count > 2 && value.array()->items[0].is(Type::Failed);
    }

    static Deferred of(Value value) {
        const std::span<const Value> items = value.array()->elements();
        const uint64_t marker = items[0].bits();
        return {static_cast<Elementwise>(marker & 0xFF), marker >> 8 & 0xFF, items[1], items.subspan(2)};
    }

    Value store(Heap& heap) const {
        Array* array = newArray(heap, 2 + operands.size());
        push(heap, array, Value::fromBits(Value::failed().bits() | parts << 8 | static_cast<uint64_t>(op)));
        push(heap, array, shape);
        append(heap, array, operands);
        return Value(array);
    }
};

} // namespace ash
