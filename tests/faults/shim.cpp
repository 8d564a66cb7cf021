// Preloaded into a program, it fails the nth allocation or file operation that our own code asks for.
//
//   FAULT_KIND     memory or file
//   FAULT_AT       n, from 1; without it nothing fails
//   FAULT_LASTING  if set, all later ones fail too
//   FAULT_TALLY    a file of 8 bytes, in which they are counted
//   FAULT_SHOW     if set, the nth prints its callers
//
// What LLVM, glslang, OpenMP and the loader ask for is left alone: they end the process if they do not get
// it.
#include <atomic>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dirent.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <initializer_list>
#include <link.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>

extern "C" {
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);
}

namespace {

enum class Kind { None, Memory, File };

constexpr unsigned kSecondsToHang = 20;

Kind wantedKind = Kind::None;
uint64_t faultAt = 0;
bool lasting = false;
bool shows = false;
std::atomic<uint64_t>* tally = nullptr;
std::atomic<int> fullFile = -1; // its next write fails

[[gnu::tls_model("initial-exec")]] thread_local bool inside = false;

[[gnu::constructor]] void start() {
    const char* kind = std::getenv("FAULT_KIND");
    const char* at = std::getenv("FAULT_AT");
    const char* path = std::getenv("FAULT_TALLY");
    static std::atomic<uint64_t> ownTally;
    tally = &ownTally;
    if (path) {
        const int file = open(path, O_RDWR);
        tally = static_cast<decltype(tally)>(mmap(nullptr, 8, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
        close(file);
    }
    faultAt = at ? std::strtoull(at, nullptr, 10) : 0;
    lasting = std::getenv("FAULT_LASTING") != nullptr;
    shows = std::getenv("FAULT_SHOW") != nullptr;
    alarm(kSecondsToHang);
    wantedKind = !kind ? Kind::None : std::strcmp(kind, "memory") == 0 ? Kind::Memory : Kind::File;
}

// The file of the code at this address, which is empty for the program itself.
const char* moduleAt(void* address) {
    dl_find_object found{};
    return _dl_find_object(address, &found) == 0 ? found.dlfo_link_map->l_name : "generated code";
}

// The C and C++ libraries act for whoever called them.
bool isForOurCode(void* caller) {
    // The unwinder allocates under the very lock that unwinding takes.
    if (std::strstr(moduleAt(caller), "libgcc"))
        return false;
    // The C library ends the process if it cannot note a thread's destructor.
    static const auto* noteDestructor = static_cast<char*>(dlsym(RTLD_DEFAULT, "__cxa_thread_atexit_impl"));
    if (Dl_info symbol{}; static_cast<uintptr_t>(static_cast<char*>(caller) - noteDestructor) < 1024 &&
                          dladdr(caller, &symbol) != 0 && symbol.dli_saddr == noteDestructor)
        return false;
    bool ours = false;
    _Unwind_Backtrace(
        [](_Unwind_Context* frame, void* verdict) {
            const char* module = moduleAt(reinterpret_cast<void*>(_Unwind_GetIP(frame)));
            for (const char* passed : {"libfault_shim", "libc.so", "libstdc++"})
                if (std::strstr(module, passed))
                    return _URC_NO_REASON;
            *static_cast<bool*>(verdict) = *module == '\0' || std::strstr(module, "libpyre.so");
            return _URC_END_OF_STACK;
        },
        &ours);
    return ours;
}

bool fails(Kind kind, int error, void* caller) {
    if (kind != wantedKind || inside)
        return false;
    inside = true;
    const uint64_t number = isForOurCode(caller) ? ++*tally : 0;
    if (shows && number != 0 && number == faultAt) {
        void* callers[24];
        backtrace_symbols_fd(callers, backtrace(callers, 24), STDERR_FILENO);
    }
    inside = false;
    if (faultAt == 0 || number < faultAt || (number > faultAt && !lasting))
        return false;
    errno = error;
    return true;
}

template <typename Function>
Function* next(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

} // namespace

#define NO_MEMORY fails(Kind::Memory, ENOMEM, __builtin_return_address(0))
#define NO_FILE(error) fails(Kind::File, error, __builtin_return_address(0))
#define REAL(name) next<decltype(name)>(#name)

#pragma GCC visibility push(default)
#pragma GCC diagnostic ignored "-Wignored-attributes"
extern "C" {

void* malloc(size_t bytes) noexcept {
    return NO_MEMORY ? nullptr : __libc_malloc(bytes);
}
void* calloc(size_t count, size_t bytes) noexcept {
    return NO_MEMORY ? nullptr : __libc_calloc(count, bytes);
}
void* realloc(void* old, size_t bytes) noexcept {
    return bytes != 0 && NO_MEMORY ? nullptr : __libc_realloc(old, bytes);
}
void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
    return NO_MEMORY ? nullptr : __libc_memalign(alignment, bytes);
}
void* mmap(void* place, size_t bytes, int rights, int flags, int file, off_t offset) noexcept {
    return NO_MEMORY ? MAP_FAILED : REAL(mmap)(place, bytes, rights, flags, file, offset);
}
int pthread_create(pthread_t* thread, const pthread_attr_t* how, void* (*body)(void*), void* data) noexcept {
    return NO_MEMORY ? EAGAIN : REAL(pthread_create)(thread, how, body, data);
}

int open(const char* path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return NO_FILE(EMFILE) ? -1 : REAL(open)(path, flags, mode);
}
int openat(int folder, const char* path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return NO_FILE(EMFILE) ? -1 : REAL(openat)(folder, path, flags, mode);
}

// As a disk fills up: half is written, and then nothing.
ssize_t write(int file, const void* bytes, size_t count) {
    if (int full = file; fullFile.compare_exchange_strong(full, -1)) {
        errno = ENOSPC;
        return -1;
    }
    if (file == STDERR_FILENO || !NO_FILE(ENOSPC))
        return REAL(write)(file, bytes, count);
    if (count < 2)
        return -1;
    fullFile = file;
    return REAL(write)(file, bytes, count / 2);
}

// The descriptor is gone either way.
int close(int file) {
    return REAL(close)(file) != 0 || NO_FILE(EIO) ? -1 : 0;
}

ssize_t read(int file, void* bytes, size_t count) {
    return NO_FILE(EIO) ? -1 : REAL(read)(file, bytes, count);
}
int stat(const char* path, struct stat* status) noexcept {
    return NO_FILE(EIO) ? -1 : next<int(const char*, struct stat*)>("stat")(path, status);
}
int lstat(const char* path, struct stat* status) noexcept {
    return NO_FILE(EIO) ? -1 : REAL(lstat)(path, status);
}
int fstat(int file, struct stat* status) noexcept {
    return NO_FILE(EIO) ? -1 : REAL(fstat)(file, status);
}
int access(const char* path, int rights) noexcept {
    return NO_FILE(EIO) ? -1 : REAL(access)(path, rights);
}
char* realpath(const char* path, char* resolved) noexcept {
    return NO_FILE(EIO) ? nullptr : REAL(realpath)(path, resolved);
}
int mkostemp(char* pattern, int flags) {
    return NO_FILE(EMFILE) ? -1 : REAL(mkostemp)(pattern, flags);
}
int mkdir(const char* path, mode_t mode) noexcept {
    return NO_FILE(ENOSPC) ? -1 : REAL(mkdir)(path, mode);
}
int rename(const char* from, const char* to) noexcept {
    return NO_FILE(EIO) ? -1 : REAL(rename)(from, to);
}
int renameat(int fromFolder, const char* from, int toFolder, const char* to) noexcept {
    return NO_FILE(EIO) ? -1 : REAL(renameat)(fromFolder, from, toFolder, to);
}
int fchmod(int file, mode_t mode) noexcept {
    return NO_FILE(EIO) ? -1 : REAL(fchmod)(file, mode);
}
int fchown(int file, uid_t user, gid_t group) noexcept {
    return NO_FILE(EIO) ? -1 : REAL(fchown)(file, user, group);
}
int flock(int file, int how) noexcept {
    return NO_FILE(ENOLCK) ? -1 : next<int(int, int)>("flock")(file, how);
}
DIR* opendir(const char* path) {
    return NO_FILE(EMFILE) ? nullptr : REAL(opendir)(path);
}
dirent* readdir(DIR* folder) {
    return NO_FILE(EIO) ? nullptr : REAL(readdir)(folder);
}

} // extern "C"
#pragma GCC visibility pop
