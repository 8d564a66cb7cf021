// In an executable, Pyre is linked and not opened. Its functions are weak here, so that a program with no
// compute builtin links without it.
#include "stdlib/compute/pyre_library.h"

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ASH_WEAKEN(name) extern "C" decltype(::name) name __attribute__((weak));
ASH_PYRE_FUNCTIONS(ASH_WEAKEN)
ASH_WEAKEN(pyre_join_ranks)
#undef ASH_WEAKEN

namespace ash {

namespace {

PyreLibrary bind() {
    PyreLibrary library;
#define ASH_BIND(name)                                                                                       \
    library.name = ::name;                                                                                   \
    if (!library.name)                                                                                       \
        library.failure = "cannot load Pyre: it has no " #name;
    ASH_PYRE_FUNCTIONS(ASH_BIND)
#undef ASH_BIND
    library.shareTrace();
    return library;
}
// NOLINTEND(bugprone-macro-parentheses)

} // namespace

RankEntry findRankEntry() {
    return {::pyre_join_ranks, ::pyre_error_message, ::pyre_error_message != nullptr};
}

const PyreLibrary& pyreLibrary() {
    static const PyreLibrary library = bind();
    return library;
}

} // namespace ash
