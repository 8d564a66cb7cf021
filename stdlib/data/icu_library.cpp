#include "stdlib/data/icu_library.h"

#include "vm/vm.h"

#include <dlfcn.h>

namespace ash::data {

// NOLINTNEXTLINE(readability-redundant-declaration): null wherever kiln did not ask for it
extern "C" [[gnu::weak]] void ash_bind_linked_icu(IcuLibrary& library);

namespace {

void* required(void* found) {
    if (found)
        return found;
    const char* why = dlerror();
    throw Refusal{std::string("text that is not UTF-8 needs the library ICU " U_ICU_VERSION_SHORT
                              "; install it, or save the file as UTF-8: ") +
                  (why ? why : "it cannot be opened")};
}

IcuLibrary load() {
    IcuLibrary library;
    if (ash_bind_linked_icu) {
        ash_bind_linked_icu(library);
        return library;
    }
    // Each is opened by name, since a bundle's run path holds only for what the executable opens itself.
    void* handle = nullptr;
    for (const char* file : kIcuFiles)
        handle = required(dlopen(file, RTLD_LAZY | RTLD_LOCAL));
    // ICU's names are macros that add its version, and are expanded before they are made text.
#define ASH_TEXT(name) #name
#define ASH_BIND(name)                                                                                       \
    library.name = reinterpret_cast<decltype(library.name)>(required(dlsym(handle, ASH_TEXT(name))));
    ASH_ICU_FUNCTIONS(ASH_BIND)
#undef ASH_BIND
#undef ASH_TEXT
    return library;
}

} // namespace

const IcuLibrary& icuLibrary() {
    static const IcuLibrary library = load();
    return library;
}

} // namespace ash::data
