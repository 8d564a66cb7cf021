// Calls of builtins inside kernels. A builtin's entry names its kernel form (vm/builtin.h): one of those
// here or in library.h, or one of its own that is written with the functions of this folder.
#pragma once

#include "compiler/kernel/context.h"

namespace ash::kernel {

using SymbolicArguments = std::span<const Symbolic>;

// For a builtin written in C++. One written in Ash is inlined like any other function.
Symbolic callBuiltin(Context& cx, const Builtin& builtin, SymbolicArguments arguments);

// One IR instruction on up to three numbers. `bits` picks the function of a Math, or the distribution of a
// Draw.
Symbolic applyToNumbers(Context& cx, Op op, uint64_t bits, SymbolicArguments arguments);

// The obstacle for a builtin that uses random numbers where the function is not a model.
Symbolic refuseDraw(Context& cx);

template <ir::Distribution kDistribution>
Symbolic draw(Context& cx, SymbolicArguments arguments) {
    return cx.isModel ? applyToNumbers(cx, Op::Draw, static_cast<uint64_t>(kDistribution), arguments)
                      : refuseDraw(cx);
}

} // namespace ash::kernel
