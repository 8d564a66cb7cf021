// Forward mode: each active value gets a twin that holds its derivative along one direction. Every kernel
// given has been simplified.
#pragma once

#include "runtime/ir/kernel.h"

namespace pyre::ir::derivative {

// Output 1 becomes the derivative of output 0, as each word of the data moves by its Setting::Direction.
Kernel alongDirection(const Kernel& kernel);

// Each output becomes its derivative, in the slot that Setting::Direction names for the sample.
Kernel jacobianColumns(const Kernel& kernel);

// Computes each Slope. The result is simplified.
Kernel resolveSlopes(Kernel kernel);

} // namespace pyre::ir::derivative
