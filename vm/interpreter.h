#pragma once

#include "vm/bytecode.h"

namespace ash {

class Vm;

// Runs one call to its end. Its arguments are in `registers`, which the stack has room for, and the slot
// below them is free. Returns the result, or Value::failed().
Value interpret(Vm& vm, Instruction* entry, Value* registers);

// The instruction that waits for an interpreted call, whose registers then replace the call's own. Null if
// the call came from C++ or machine code.
Instruction* stepToCaller(Value*& registers);

} // namespace ash
