#pragma once

#include "compiler/kernel/matrices.h"

namespace ash::kernel {

// The numbers in ascending order, in new cells. Zeros may change their signs. The sample fails at a NaN.
Numbers sortedCopy(Context& cx, const Numbers& numbers);

} // namespace ash::kernel
