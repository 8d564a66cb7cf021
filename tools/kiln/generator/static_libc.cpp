// What LLVM gets in the place of those functions of the C library that do not work in a static executable.
#include <cstring>
#include <pwd.h>
#include <string_view>

// LLVM's linker opens its own process, to find the functions that LLVM calls in the place of a loop or a
// copy.
extern "C" void* __wrap_dlopen(const char* file, int) {
    static char process;
    return file ? nullptr : &process;
}

extern "C" int __wrap_dlclose(void*) {
    return 0;
}

extern "C" void* __wrap_dlsym(void*, const char* symbol) {
    const std::string_view name = symbol;
    if (name == "memcpy" || name == "memmove")
        return reinterpret_cast<void*>(&std::memmove);
    return name == "memset" ? reinterpret_cast<void*>(&std::memset) : nullptr;
}

// These two are for paths that begin with '~'. They find no user.
extern "C" int __wrap_getpwnam_r(const char*, passwd*, char*, size_t, passwd** found) {
    *found = nullptr;
    return 0;
}

extern "C" int __wrap_getpwuid_r(uid_t, passwd*, char*, size_t, passwd** found) {
    *found = nullptr;
    return 0;
}
