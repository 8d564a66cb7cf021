// Computes a whole formula in blocks that stay in the cache, as vector code and on several cores.
#pragma once

#include "vm/formula/deferred.h"

#include <optional>

namespace ash {

// Nothing unless all rows are equally long, each operand holds only numbers or only booleans, and no element
// is refused. Nothing after Ctrl-C too. The caller then walks the elements, which finds the result or the
// error.
std::optional<Value> computeInBlocks(Heap& heap, const Deferred& formula);

} // namespace ash
