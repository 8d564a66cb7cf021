// The derivatives of the math functions and of continuous draws, written as IR.
#pragma once

#include "runtime/ir/derivative/writer.h"

namespace pyre::ir::derivative {

// Each instruction has been written, and gave `result`. It carries a derivative in that operand.
Real mathPartial(const Instruction& math, size_t operand, Real result);
Real drawPartial(const Instruction& draw, size_t operand, Real result);

// Of a distribution whose draws carry derivatives.
MathFunction quantileOf(Distribution distribution);

// How many times `a % b` took out b.
Real quotientOf(Real a, Real b, Real remainder);

} // namespace pyre::ir::derivative
