#pragma once

#include "vm/bytecode.h"

#include <map>

namespace ash {

// A guess that spares LLVM one of the two forms of a loop that can be vectorised: a short loop gets no vector
// form, and a long one no scalar code, if the vector form can run all its rounds.
enum class LoopLength : uint8_t { Unknown, Short, Long };

// By the start of the loop's body.
using LoopLengths = std::map<const Instruction*, LoopLength>;

} // namespace ash
