#pragma once

#include "vm/bytecode.h"

namespace ash {

class Vm;

// Runs one call to its end. Its arguments are in `registers`, which the stack has room for, and the slot
// below them is free. Returns the result, or Value::failed().
Value interpret(Vm& vm, Instruction* entry, Value* registers);

} // namespace ash
