// What each operator means, for any operands. Engines inline the common cases and come here for the rest.
// Each returns Value::failed() after raising. Those that take arrays need Vm::pc to be their instruction.
#pragma once

#include "runtime/math/exact.h"
#include "runtime/math/power.h"
#include "vm/key_walk.h"
#include "vm/vm.h"

namespace ash {

// Bit operations take whole numbers of 64 bits, and shift by 0 to 63.
inline bool suitsOperator(Operator op, double a, double b) {
    return op < Operator::BitAnd ||
           (pyre::isInteger(a) && pyre::isInteger(b) &&
            (op < Operator::ShiftLeft || static_cast<uint64_t>(pyre::toInteger(b)) < 64));
}

// A finite number that is not whole. As a position, it is a mistake of another kind than being out of bounds.
inline bool hasFraction(double number) {
    return pyre::floorOf(number) < number;
}

// For operands that suit the operator.
inline double calculate(Operator op, double a, double b) {
    using pyre::toInteger;
    switch (op) {
    case Operator::Add: return a + b;
    case Operator::Subtract: return a - b;
    case Operator::Multiply: return a * b;
    case Operator::Divide: return a / b;
    case Operator::Remainder: return pyre::remainderOf(a, b);
    case Operator::Power: return b == 2 ? a * a : pyre::power(a, b);
    case Operator::BitAnd: return static_cast<double>(toInteger(a) & toInteger(b));
    case Operator::BitOr: return static_cast<double>(toInteger(a) | toInteger(b));
    case Operator::BitXor: return static_cast<double>(toInteger(a) ^ toInteger(b));
    case Operator::ShiftLeft: return static_cast<double>(toInteger(a) << toInteger(b));
    case Operator::ShiftRight: return static_cast<double>(toInteger(a) >> toInteger(b));
    }
    __builtin_unreachable();
}

inline bool equal(Value a, Value b) {
    if (a.bits() == b.bits())
        return !a.isNumber() || a.number() == a.number();
    if (a.isString())
        return b.isString() && sameText(a.string(), b.string());
    return a.number() == b.number() || (a.isNone() && b.isNone()); // the two zeros, and Value::noResult
}

Value applyOperator(Vm& vm, Operator op, Value a, Value b);
Value negate(Vm& vm, Value operand);
Value invertBits(Vm& vm, Value operand);

// These give a boolean.
Value truthOf(Vm& vm, Value condition);
Value isLess(Vm& vm, Value a, Value b);
Value isAtMost(Vm& vm, Value a, Value b);

// As those two where the outcome is wanted as a value, which for arrays is an array.
Value compareValues(Vm& vm, Elementwise lessOrAtMost, Value a, Value b);

Value getIndex(Vm& vm, Value container, Value key);
Value setIndex(Vm& vm, Value container, Value key, Value value);

// As those, for a key that is a constant of the program. `slot` remembers where a map had it.
Value getField(Vm& vm, Value container, String* key, uint16_t& slot);
Value setField(Vm& vm, Value container, String* key, uint16_t& slot, Value value);

// The array or string that `each` walks.
Value sequenceOf(Vm& vm, Value source);

// On the three registers of an `each` loop. False at its end.
inline bool advanceEach(const Vm& vm, Value* loop) {
    uint64_t index = loop[1].bits();
    if (loop[0].isArray()) [[likely]] {
        Array* array = loop[0].array();
        if (index >= array->count) {
            KeyWalk* walk = KeyWalk::behind(array);
            if (!walk) [[likely]]
                return false;
            walk->advance();
            if (array->count == 0)
                return false;
            index = 0;
        }
        loop[2] = array->items[index];
    } else {
        if (index >= loop[0].string()->length)
            return false;
        loop[2] = vm.character(loop[0].string()->bytes[index]);
    }
    loop[1] = Value::fromBits(index + 1);
    return true;
}

Value say(Vm& vm, Value value);

Value raiseBadCall(Vm& vm, Value callee, size_t argumentCount);
Value raiseOutOfBounds(Vm& vm, Value container, Value index);

// `role` is "the index", say.
Value raiseFraction(Vm& vm, std::string_view role, double number);

} // namespace ash
