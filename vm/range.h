// The arithmetic of `range`. The builtin shares it with `each x in range(...)`, which makes no array.
#pragma once

#include "vm/builtin.h"

#include <optional>

namespace ash {

constexpr double kLongestRange = 0x1p53;

// A last element that falls short of the end by no more than both of these is the end, and is left out: a
// share of a step, and a share of the larger of the two ends.
constexpr double kMostRoundingInSteps = 0x1p-10;
constexpr double kMostRoundingOfEnds = 0x1p-50;

struct Range {
    double start = 0;
    double end = 0;
    double step = 1;

    // From one to three numbers, as `range` takes them.
    static Range of(Arguments arguments);

    // Nothing for a step of 0, a number that is not finite, or more than kLongestRange elements.
    std::optional<uint64_t> length() const;

    double at(double index) const { return start + index * step; }
};

// Checks the arguments of `range`, raising its errors, and gives its length.
Value rangeLength(const BuiltinCall& call);

// What a loop over a range calls before its first round. It is in no table, so scripts cannot name it.
extern const Builtin kRangeLength;

// By name, since a plugin has its own copy of kRangeLength.
inline bool measuresRange(const Instruction& instruction) {
    return instruction.opcode == Opcode::CallBuiltin && instruction.k.builtin->name() == "range_length";
}

} // namespace ash
