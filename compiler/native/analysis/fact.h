// What is certain about the value in a register, which also decides how machine code holds it.
#pragma once

#include "runtime/math/exact.h"
#include "vm/type_set.h"

#include <algorithm>

namespace ash {

// The hidden index of an `each` loop, which is a bare integer and no value.
constexpr TypeSet kCursor = setOf(Type::Failed);

struct Fact {
    // Doubles hold every integer of this width.
    static constexpr uint8_t kExactBits = 53;
    // A variable that moves in small steps is taken to stay within this width, under a check.
    static constexpr uint8_t kCounterBits = 44;

    TypeSet types = 0;

    // If not 0, the value is a whole number from -2^bits up to 2^bits, not -0, and is held as an integer.
    uint8_t bits = 0;
    bool nonNegative = false;

    // Otherwise: the value is held as an integer of any width, and is the double nearest to that. Bit
    // operations give these, and so can follow each other without a conversion.
    bool wide = false;

    // Otherwise: the value is held as a double, and has no fraction. It may be infinite or NaN. As an index
    // it needs only the check of its bounds.
    bool integral = false;

    bool isWhole() const { return bits != 0; }
    bool isInteger() const { return isWhole() || wide; }
    bool hasNoFraction() const { return isInteger() || integral; }
    bool is(TypeSet set) const { return (types & ~set) == 0; }
    bool mayBe(TypeSet set) const { return (types & set) != 0; }
    bool operator==(const Fact&) const = default;

    static Fact whole(int bits, bool nonNegative) {
        return bits <= kExactBits ? Fact{kNumbers, static_cast<uint8_t>(std::max(bits, 1)), nonNegative}
                                  : anyIntegral();
    }

    static Fact integer(int bits, bool nonNegative) {
        return bits <= kExactBits ? whole(bits, nonNegative) : anyInteger();
    }
    static Fact anyInteger() { return {kNumbers, 0, false, true}; }

    static Fact anyIntegral() { return {kNumbers, 0, false, false, true}; }

    static Fact of(Value constant) {
        const int64_t number = pyre::toInteger(constant.number());
        if (Value(static_cast<double>(number)).bits() != constant.bits())
            return {setOf(constant.type())};
        return whole(static_cast<int>(std::bit_width(static_cast<uint64_t>(number < 0 ? ~number : number))),
                     number >= 0);
    }

    // Whether every value that this allows is allowed by `other`.
    bool implies(const Fact& other) const {
        return is(other.types) && (!other.wide || isInteger()) && (!other.integral || hasNoFraction()) &&
               (!other.isWhole() || (isWhole() && bits <= other.bits && (nonNegative || !other.nonNegative)));
    }

    // Covers `other` too. Widths grow in few, long steps, so that loops settle soon, and so that a sum
    // which keeps growing ends as a double.
    Fact widenedBy(const Fact& other) const {
        if (other.implies(*this))
            return *this;
        const int wider = std::max(bits, other.bits);
        if (!isInteger() || !other.isInteger())
            return hasNoFraction() && other.hasNoFraction() ? anyIntegral()
                                                            : Fact{static_cast<TypeSet>(types | other.types)};
        if (wide || other.wide || wider > kCounterBits)
            return anyInteger();
        return whole(wider <= 32 ? 32 : kCounterBits, nonNegative && other.nonNegative);
    }
};

} // namespace ash
