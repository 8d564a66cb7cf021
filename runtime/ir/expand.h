#pragma once

#include "runtime/ir/kernel.h"

namespace pyre::ir {

// The same kernel without Math, Draw and Stream, which become the primitives that runtime/math computes with.
Kernel expand(const Kernel& kernel);

// What a Math instruction gives.
double valueOf(MathFunction function, double a, double b = 0);

} // namespace pyre::ir
