// A static executable opens no library. `kiln` sends our calls here with --wrap=dlopen, and those of OpenMP
// and ICU, which have plugins of their own.
extern "C" void* __wrap_dlopen(const char*, int) {
    return nullptr;
}
