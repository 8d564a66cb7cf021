#include "stdlib/compute/pyre_library.h"

#include "vm/process.h"

#include <dlfcn.h>
#include <unistd.h>

namespace ash {

namespace {

// Ours comes first, from lib/ beside this program's bin/. Then the loader's usual search applies.
void* openLibrary() {
    const std::string path = libraryFolder() + PYRE_LIBRARY_NAME;
    return dlopen(access(path.c_str(), F_OK) == 0 ? path.c_str() : PYRE_LIBRARY_NAME, RTLD_NOW | RTLD_LOCAL);
}

template <typename Function>
bool bind(void* handle, const char* name, Function& function) {
    function = reinterpret_cast<Function>(dlsym(handle, name));
    return function != nullptr;
}

PyreLibrary load() {
    PyreLibrary library;
    void* handle = openLibrary();
#define ASH_BIND(name) &&bind(handle, #name, library.name) // NOLINT(bugprone-macro-parentheses)
    if (!(handle ASH_PYRE_FUNCTIONS(ASH_BIND)))
        library.failure = std::string("cannot load Pyre: ") + dlerror();
#undef ASH_BIND
    library.shareTrace();
    return library;
}

} // namespace

RankEntry findRankEntry() {
    RankEntry entry;
    void* handle = openLibrary();
    if (!(handle && bind(handle, "pyre_join_ranks", entry.join) &&
          bind(handle, "pyre_error_message", entry.errorMessage)))
        entry.failure = std::string("cannot load Pyre: ") + dlerror();
    return entry;
}

const PyreLibrary& pyreLibrary() {
    static const PyreLibrary library = load();
    return library;
}

} // namespace ash
