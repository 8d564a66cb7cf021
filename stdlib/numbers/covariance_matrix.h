#pragma once

#include "stdlib/compute/operand.h"

namespace ash {

// Fills the square `result` for a table of two rows or more, with the bits that each pair of columns gives
// by itself. False if Ctrl-C cut it short.
bool fillCovariances(const Operand& table, const Operand& result);

} // namespace ash
