// What the native compiler knows of the builtins. One that is missing here still works, more slowly.
#pragma once

#include "compiler/native/analysis/hint_heap.h"

#include <functional>

namespace ash {

// Certain, if the call succeeds.
TypeSet resultTypesOf(const Builtin& builtin, size_t arguments);

using CallModel = std::function<Guess(Guess callee, std::span<const Guess> arguments)>;

// Models one call at `place`: what it gives, stores and calls back.
Guess modelBuiltin(HintHeap& heap, const Builtin& builtin, std::span<const Guess> arguments,
                   const void* place, const CallModel& call);

} // namespace ash
