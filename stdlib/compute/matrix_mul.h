#pragma once

#include "vm/builtin.h"

namespace ash {

Value matrixMul(Vm& vm, Arguments args);

} // namespace ash
