// The derivative of each operation in its operands, which forward and reverse mode share.
#pragma once

#include "runtime/ir/derivative/writer.h"

#include <span>

namespace pyre::ir::derivative {

// What a derivative is multiplied by on its way through an operation.
struct Partial {
    enum class Kind : uint8_t {
        None,
        One,
        MinusOne,
        Factor,
        GuardedFactor, // a zero on either side gives zero, even if the other is not finite
        If,
        Unless,
    };

    Kind kind = Kind::None;
    Ref by = kNoRef; // the factor or the condition

    // `value` stands for `by`.
    Real apply(Real derivative, Emitted value) const;
};

// A kernel that also computes the partials of its active operations, each straight after the operation.
struct Linearized {
    Kernel kernel;
    std::vector<bool> active;
    std::vector<std::array<Partial, 3>> partials; // None for an operand that is not active
    std::vector<Ref> positions;                   // of the instructions that it was made from
};

// The kernel has been simplified. Unless `guardsAll`, only the root of a clamped value has guarded factors.
Linearized linearize(const Kernel& kernel, std::span<const Ref> sources, std::span<const Ref> sinks,
                     bool guardsAll);

} // namespace pyre::ir::derivative
