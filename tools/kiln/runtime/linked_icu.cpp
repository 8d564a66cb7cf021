// Only a static executable that reads tables takes this file out of the archive, and ICU with it.
#include "stdlib/data/icu_library.h"

namespace ash::data {

extern "C" void ash_bind_linked_icu(IcuLibrary& library) {
#define ASH_BIND(name) library.name = ::name; // NOLINT(bugprone-macro-parentheses)
    ASH_ICU_FUNCTIONS(ASH_BIND)
#undef ASH_BIND
}

} // namespace ash::data
