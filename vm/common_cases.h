// The common case of each instruction that can be part of a pair (see routines.h), and of the other
// arithmetic.
#pragma once

#include "vm/operators.h"

namespace ash {

[[gnu::always_inline]] inline bool isNan(double number) {
    return __builtin_expect(number != number, 0);
}

template <Operator kOperator>
[[gnu::always_inline]] inline bool tryArithmetic(Value& destination, Value left, Value right) {
    // Any operand that is no number makes the result NaN, unless the operator can turn NaN into a number.
    constexpr bool keepsNan = kOperator <= Operator::Divide;
    if constexpr (kOperator >= Operator::BitAnd) {
        if (!suitsOperator(kOperator, left.number(), right.number())) [[unlikely]]
            return false;
    } else if (!keepsNan && __builtin_isunordered(left.number(), right.number())) [[unlikely]] {
        return false;
    }
    const double number = calculate(kOperator, left.number(), right.number());
    if (keepsNan && isNan(number))
        return false;
    destination = Value(number);
    return true;
}

// Whether `index` is exactly `position`. -0 is not, and takes the general way.
[[gnu::always_inline]] inline bool isExactly(Value index, uint64_t position) {
    return __builtin_expect(Value::count(position).bits() == index.bits(), 1);
}

[[gnu::always_inline]] inline bool holdsElement(Value container, uint64_t position) {
    return __builtin_expect(container.isArray(), 1) &&
           __builtin_expect(position < container.array()->count, 1);
}

// False, with nothing changed, if the operands need more than the common case.
template <Opcode kOpcode>
[[gnu::always_inline]] inline bool tryCommonCase(const Instruction& in, Value* R) {
    using enum Opcode;
    if constexpr (kOpcode == Move) {
        R[in.a] = R[in.b];
    } else if constexpr (kOpcode == Load) {
        R[in.a] = in.k.value;
    } else if constexpr (kOpcode == GetCell) {
        R[in.a] = *in.k.cell;
    } else if constexpr (kOpcode >= Add && kOpcode <= ShiftRight) {
        return tryArithmetic<operatorOf(kOpcode, Add)>(R[in.a], R[in.b], R[in.c]);
    } else if constexpr (kOpcode >= AddK && kOpcode <= ShiftRightK) {
        return tryArithmetic<operatorOf(kOpcode, AddK)>(R[in.a], R[in.b], in.k.value);
    } else if constexpr (kOpcode == KSubtract || kOpcode == KDivide) {
        return tryArithmetic<(kOpcode == KDivide ? Operator::Divide : Operator::Subtract)>(
            R[in.a], in.k.value, R[in.b]);
    } else if constexpr (kOpcode == GetIndex || kOpcode == SetIndex) {
        // An index that is no number is NaN, which converts to a position out of bounds.
        const Value container = R[in.b];
        const auto position = static_cast<uint64_t>(pyre::toInteger(R[in.c].number()));
        if (!holdsElement(container, position) || !isExactly(R[in.c], position))
            return false;
        Value& element = container.array()->items[position];
        kOpcode == GetIndex ? R[in.a] = element : element = R[in.a];
    } else {
        static_assert(kOpcode == GetField || kOpcode == SetField);
        const Value container = R[in.b];
        if (!container.isMap() || !container.map()->table->holdsAt(in.c, in.k.value.string())) [[unlikely]]
            return false;
        Value& field = container.map()->values[in.c];
        kOpcode == GetField ? R[in.a] = field : field = R[in.a];
    }
    return true;
}

} // namespace ash
