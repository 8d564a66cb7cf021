#pragma once

#include "stdlib/compute/checks.h"

namespace ash {

Value matrixMul(const ComputeCall& call);

} // namespace ash
