// The builtins that a kernel can call.
#pragma once

#include "compiler/kernel/context.h"

namespace ash::kernel {

using KnownArguments = std::span<const Known>;

Known callBuiltin(Context& cx, const Builtin& builtin, KnownArguments arguments);

// Those in array_builtins.cpp. None of the arguments is refused, and their count is right.
Known rangeLength(Context& cx, KnownArguments arguments);
Known makeRange(Context& cx, KnownArguments arguments);
Known makeZeros(Context& cx, KnownArguments arguments);
Known sliceArray(Context& cx, KnownArguments arguments);
Known sumArray(Context& cx, KnownArguments arguments);
Known meanOfArray(Context& cx, KnownArguments arguments);
Known dotProduct(Context& cx, KnownArguments arguments);
Known matrixByVector(Context& cx, KnownArguments arguments);
Known extremeOf(Context& cx, ir::MathFunction minOrMax, KnownArguments arguments);

// Those in callbacks.cpp.
Known mapArray(Context& cx, KnownArguments arguments);
Known filterArray(Context& cx, KnownArguments arguments);
Known reduceArray(Context& cx, KnownArguments arguments);

} // namespace ash::kernel
