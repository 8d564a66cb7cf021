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

// Adding 2^52 rounds a number to a whole one and leaves that in the low bits, which is quicker than
// converting it there and back. Whatever is negative, huge or no number gives a position beyond every bound.
class Position {
public:
    explicit Position(Value index) : number(index.number()), shifted(number + 0x1p52) {}

    uint64_t rounded() const { return std::bit_cast<uint64_t>(shifted) - std::bit_cast<uint64_t>(0x1p52); }

    // For one that is within bounds.
    bool isExact() const { return __builtin_expect(!__builtin_islessgreater(shifted - 0x1p52, number), 1); }

private:
    double number;
    double shifted;
};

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
        const Value container = R[in.b];
        const Position position(R[in.c]);
        if (!holdsElement(container, position.rounded()) || !position.isExact())
            return false;
        Value& element = container.array()->items[position.rounded()];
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
