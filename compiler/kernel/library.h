// The kernel forms of the builtins on arrays. Each keeps to the order of operations that stdlib has.
#pragma once

#include "compiler/kernel/builtins.h"

namespace ash::kernel {

// In array_builtins.cpp.
Symbolic rangeLength(Context& cx, SymbolicArguments arguments);
Symbolic makeRange(Context& cx, SymbolicArguments arguments);
Symbolic evenlySpaced(Context& cx, SymbolicArguments arguments);
Symbolic makeZeros(Context& cx, SymbolicArguments arguments);
Symbolic makeIdentity(Context& cx, SymbolicArguments arguments);
Symbolic transposeRows(Context& cx, SymbolicArguments arguments);
Symbolic sliceArray(Context& cx, SymbolicArguments arguments);
Symbolic dotProduct(Context& cx, SymbolicArguments arguments);
Symbolic matrixProduct(Context& cx, SymbolicArguments arguments);
Symbolic extremeOf(Context& cx, ir::MathFunction minOrMax, SymbolicArguments arguments);

// In callbacks.cpp.
Symbolic mapArray(Context& cx, SymbolicArguments arguments);
Symbolic filterArray(Context& cx, SymbolicArguments arguments);
Symbolic reduceArray(Context& cx, SymbolicArguments arguments);
Symbolic columnOfRows(Context& cx, SymbolicArguments arguments);
Symbolic applyByColumn(Context& cx, SymbolicArguments arguments);

// In moments.cpp.
Symbolic sumArray(Context& cx, SymbolicArguments arguments);
Symbolic meanOfArray(Context& cx, SymbolicArguments arguments);
Symbolic spreadOfArray(Context& cx, SymbolicArguments arguments);
Symbolic covarianceOfArrays(Context& cx, SymbolicArguments arguments);

// In sorting.cpp and quantiles.cpp.
Symbolic sortArray(Context& cx, SymbolicArguments arguments);
Symbolic quantileOfArray(Context& cx, SymbolicArguments arguments);
Symbolic shortfallOfArray(Context& cx, SymbolicArguments arguments);

// In factorisations.cpp.
Symbolic choleskyFactor(Context& cx, SymbolicArguments arguments);
Symbolic solveSystem(Context& cx, SymbolicArguments arguments);

// In derivatives.cpp.
Symbolic asRootOf(Context& cx, SymbolicArguments arguments);

} // namespace ash::kernel
