// Arithmetic on arrays.
//
// An instruction whose result only the next operation of its formula reads (Prototype::feedsFormula) does no
// work on long arrays. It gives a *deferred* value, which names the operation and its operands, and the
// formula's last instruction computes the whole, a block at a time. A deferred value is an Array, so that the
// collector and machine code need not know of it, whose first element is no value of a script's.
#pragma once

#include "vm/formula/elementwise.h"
#include "vm/vm.h"

#include <algorithm>

namespace ash {

inline bool holdsArray(Arguments operands) {
    return std::ranges::any_of(operands, &Value::isArray);
}

// For the instruction at Vm::pc. Whatever takes the operands of one must come here if any is an array.
// Returns Value::failed() after raising.
Value applyByElement(Vm& vm, Elementwise op, Arguments operands);

// Likewise, but its result is never deferred.
Value computeByElement(Vm& vm, Elementwise op, Arguments operands);

} // namespace ash
