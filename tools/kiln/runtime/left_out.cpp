// What stands in for the parts of the standard library that an executable does without.
#include "stdlib/builtins.h"
#include "vm/vm.h"

namespace ash {

// kiln puts this in the place of large builtins that a script does not name, so that the linker drops them.
Value leftOut(const BuiltinCall& call) asm("ash_left_out");

Value leftOut(const BuiltinCall& call) {
    return call.vm.raise("this builtin is not in the executable, since its script does not name it");
}

// An executable compiles nothing.
std::string_view embeddedSource(const Builtin& /*builtin*/) {
    return {};
}

} // namespace ash
