// Looks through long runs of values at the speed of memory. Most large arrays hold only numbers.
#pragma once

#include "vm/value.h"

#include <span>

namespace ash {

// Whether any value's type is `least` or comes after it in Type. `least` is not Type::Number.
bool holdsTypeFrom(Type least, std::span<const Value> values);

} // namespace ash
