#pragma once

#include "compiler/kernel/context.h"

#include <functional>

namespace ash::kernel {

// One round, from its test to where the next begins. It adds the paths that leave the loop, and is run as
// often as it takes to learn what a round can change.
using Round = std::function<void(std::vector<Edge>& exits)>;

// `identity` tells loops apart. `assigned` are registers that rounds are likely to change, which saves a
// pass.
void translateLoop(Context& cx, const void* identity, std::span<const size_t> assigned, const Round& round);

// Leaves by `exits` unless the condition holds. False if it never does.
bool continueIf(Context& cx, Ref condition, std::vector<Edge>& exits);

} // namespace ash::kernel
