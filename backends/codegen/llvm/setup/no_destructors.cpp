// The linker sends every static destructor of a library, LLVM's among them, here. None may run: the process
// exits without waiting for a compilation, which would then find its tables gone.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) {
    return 0;
}
