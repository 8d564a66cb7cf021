#pragma once

#include "vm/vm.h"

namespace ash {

// Each gives the array, or Value::failed() with the array as it was.
Value sortPlain(Vm& vm, Array* array);
Value sortWith(Vm& vm, Array* array, Value comparator);

} // namespace ash
