// The code around a function that takes inputs (Job::Passes), and the rules that its derivatives follow.
#pragma once

#include "compiler/kernel/context.h"

namespace ash::kernel {

// Calls it, and writes the output row.
void callWithInputs(Context& cx, const Job& job);

// `value`, with the derivative of what `like` writes. Only a kernel that may be differentiated has that code.
Ref withDerivative(Context& cx, Ref value, const std::function<Ref()>& like);

} // namespace ash::kernel
