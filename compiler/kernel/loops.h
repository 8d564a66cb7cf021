// Loops. A short one over a short array is unrolled; any other becomes a Loop in the IR.
#pragma once

#include "compiler/kernel/context.h"

#include <functional>

namespace ash::kernel {

// Translates one iteration, from its test to the start of the next, and adds the paths that leave the loop to
// `exits`. It is called again until the state at the loop's entry covers all that an iteration can change.
using Iteration = std::function<void(std::vector<Edge>& exits)>;

// `identity` tells loops apart. `assigned` are registers that iterations are likely to change, which saves a
// pass.
void translateLoop(Context& cx, const void* identity, std::span<const size_t> assigned,
                   const Iteration& iteration);

// Adds a path to `exits` for the samples where the condition is false. Returns false if that is all of them.
bool continueIf(Context& cx, Ref condition, std::vector<Edge>& exits);

} // namespace ash::kernel
