#pragma once

#include "compiler/kernel/matrices.h"

namespace ash::kernel {

// New cells, in which `fill` stores at most `count` numbers that are then sorted. Infinities stand for the
// rest. Zeros may change their signs.
Cells sortedCells(Term count, const std::function<void(const Cells&)>& fill);

// Visits the numbers and their indices. The sample then fails if one is a NaN.
void forEachOrdered(Context& cx, const Numbers& numbers,
                    const std::function<void(Term i, Term number)>& visit);

} // namespace ash::kernel
