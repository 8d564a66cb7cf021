// Runs the hints in a builtin's entry on the model of the heap.
#pragma once

#include "compiler/native/analysis/hint_heap.h"

#include <functional>

namespace ash {

using CallModel = std::function<Guess(Guess callee, std::span<const Guess> arguments)>;

// Models one call at `place`: what it gives, stores and calls back.
Guess modelBuiltin(HintHeap& heap, const Builtin& builtin, std::span<const Guess> arguments,
                   const void* place, const CallModel& call);

} // namespace ash
