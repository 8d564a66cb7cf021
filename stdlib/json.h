#pragma once

#include "vm/vm.h"

namespace ash {

// For JSON that we wrote ourselves: its depth is trusted. Objects keep their order, and null is none.
Value valueFromJson(Vm& vm, std::string_view text);

} // namespace ash
