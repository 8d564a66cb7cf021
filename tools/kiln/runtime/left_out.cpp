#include "vm/vm.h"

namespace ash {

// kiln puts this in the place of large builtins that a script does not name, so that the linker drops them.
Value leftOut(Vm& vm, Arguments args) asm("ash_left_out");

Value leftOut(Vm& vm, Arguments) {
    return vm.raise("this builtin is not in the executable, since its script does not name it");
}

} // namespace ash
