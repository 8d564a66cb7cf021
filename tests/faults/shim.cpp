// Preloaded into a program, it fails the nth allocation or file operation that our own code asks for, and
// looks for leaks at the exit.
//
//   FAULT_KIND     memory or file
//   FAULT_AT       n, from 1; without it nothing fails
//   FAULT_LASTING  if set, all later ones fail too
//   FAULT_TALLY    a file that holds a Tally
//   FAULT_SHOW     if set, the nth prints its callers
//
// What LLVM, glslang, OpenMP and the loader ask for is left alone: they end the process if they do not get
// it.
#include "ledger.h"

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
#include <malloc.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio_ext.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>

extern "C" {
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);
void __libc_free(void*);
}

namespace {

enum class Kind { None, Memory, File };

constexpr unsigned kSecondsToHang = 60;
constexpr int kMostCallers = 48;

Kind wantedKind = Kind::None;
uint64_t faultAt = 0;
bool lasting = false;
bool shows = false;
faults::Tally* tally = nullptr;
std::atomic<int> fullFile = -1; // its next write fails

[[gnu::tls_model("initial-exec")]] thread_local bool inside = false;

[[gnu::constructor]] void start() {
    const char* kind = std::getenv("FAULT_KIND");
    const char* at = std::getenv("FAULT_AT");
    const char* path = std::getenv("FAULT_TALLY");
    const int file = path ? open(path, O_RDWR) : -1;
    tally = static_cast<faults::Tally*>(mmap(nullptr, sizeof *tally, PROT_READ | PROT_WRITE,
                                             MAP_SHARED | (path ? 0 : MAP_ANONYMOUS), file, 0));
    closefrom(STDERR_FILENO + 1); // with any that another of the bench's threads had open
    faultAt = at ? std::strtoull(at, nullptr, 10) : 0;
    lasting = std::getenv("FAULT_LASTING") != nullptr;
    shows = std::getenv("FAULT_SHOW") != nullptr;
    unsetenv("LD_PRELOAD"); // kiln's linker is not ours
    alarm(kSecondsToHang);
    if (kind)
        faults::openLedger();
    wantedKind = !kind ? Kind::None : std::strcmp(kind, "memory") == 0 ? Kind::Memory : Kind::File;
}

[[gnu::destructor]] void finish() {
    faults::findLeaks(*tally);
}

// The file of the code at this address, which is empty for the program itself.
const char* moduleAt(void* address) {
    dl_find_object found{};
    if (_dl_find_object(address, &found) != 0)
        return "generated code";
    const char* path = found.dlfo_link_map->l_name;
    const char* slash = std::strrchr(path, '/');
    return slash ? slash + 1 : path;
}

// The C and C++ libraries act for whoever called them.
bool actsForOthers(const char* module) {
    return std::strstr(module, "libfault_shim") || std::strstr(module, "libc.so") ||
           std::strstr(module, "libstdc++");
}

bool isOurs(const char* module) {
    return *module == '\0' || std::strstr(module, "libpyre.so");
}

bool isForOurCode(void* caller) {
    // Unwinding is slow. The unwinder also allocates, under the very lock that it takes.
    if (const char* module = moduleAt(caller); !actsForOthers(module))
        return isOurs(module);
    // The C library ends the process if it cannot note a thread's destructor.
    static const auto* noteDestructor = static_cast<char*>(dlsym(RTLD_DEFAULT, "__cxa_thread_atexit_impl"));
    if (Dl_info symbol{}; static_cast<uintptr_t>(static_cast<char*>(caller) - noteDestructor) < 1024 &&
                          dladdr(caller, &symbol) != 0 && symbol.dli_saddr == noteDestructor)
        return false;
    bool ours = false;
    _Unwind_Backtrace(
        [](_Unwind_Context* frame, void* verdict) {
            const char* module = moduleAt(reinterpret_cast<void*>(_Unwind_GetIP(frame)));
            if (actsForOthers(module))
                return _URC_NO_REASON;
            *static_cast<bool*>(verdict) = isOurs(module);
            return _URC_END_OF_STACK;
        },
        &ours);
    return ours;
}

struct Verdict {
    bool ours = false;
    bool fails = false;
    uint64_t number = 0;
};

Verdict judge(Kind kind, int error, void* caller) {
    if (wantedKind == Kind::None || inside)
        return {};
    inside = true;
    const bool ours = isForOurCode(caller);
    const uint64_t number = ours && kind == wantedKind ? ++tally->calls : 0;
    if (shows && number != 0 && number == faultAt) {
        void* callers[kMostCallers];
        backtrace_symbols_fd(callers, backtrace(callers, kMostCallers), STDERR_FILENO);
    }
    inside = false;
    const bool fails = faultAt != 0 && (number == faultAt || (number > faultAt && lasting));
    if (fails)
        errno = error;
    return {ours, fails, number};
}

template <typename Allocate>
void* allocate(size_t bytes, void* caller, Allocate fromLibrary) {
    const Verdict verdict = judge(Kind::Memory, ENOMEM, caller);
    void* block = verdict.fails ? nullptr : fromLibrary();
    if (verdict.ours)
        faults::noteAllocated(block, bytes, verdict.number);
    return block;
}

template <typename Function>
Function* next(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

} // namespace

#define CALLER __builtin_return_address(0)
#define NO_MEMORY judge(Kind::Memory, ENOMEM, CALLER).fails
#define NO_FILE(error) (wantedKind == Kind::File && judge(Kind::File, error, CALLER).fails)
#define REAL(name) next<decltype(name)>(#name)

#pragma GCC visibility push(default)
#pragma GCC diagnostic ignored "-Wignored-attributes"

// Here the caller is known without unwinding, which matters for LLVM's many allocations. The shim does not
// link the C++ library, which most runs never load.
void* operator new(size_t bytes) { // NOLINT(misc-new-delete-overloads): the library's delete calls free
    if (void* block = allocate(bytes, CALLER, [&] { return __libc_malloc(bytes); }))
        return block;
    inside = true;
    void* thrower = dlsym(dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD), "_ZSt17__throw_bad_allocv");
    inside = false;
    reinterpret_cast<void (*)()>(thrower)();
    std::abort();
}

extern "C" {

void* malloc(size_t bytes) noexcept {
    return allocate(bytes, CALLER, [&] { return __libc_malloc(bytes); });
}
void* calloc(size_t count, size_t bytes) noexcept {
    return allocate(count * bytes, CALLER, [&] { return __libc_calloc(count, bytes); });
}
void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
    return allocate(bytes, CALLER, [&] { return __libc_memalign(alignment, bytes); });
}
void* realloc(void* old, size_t bytes) noexcept {
    if (old && bytes == 0) {
        free(old);
        return nullptr;
    }
    return allocate(bytes, CALLER, [&] {
        if (old)
            faults::noteFreed(old);
        return __libc_realloc(old, bytes);
    });
}

// Blanking hides stale pointers from the search for leaks, and makes a use after this show.
void free(void* block) noexcept {
    constexpr size_t kLargestBlanked = 1 << 16;
    if (!block || !faults::noteFreed(block))
        return;
    if (const size_t bytes = malloc_usable_size(block); bytes <= kLargestBlanked)
        std::memset(block, 0, bytes);
    __libc_free(block);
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
    const mode_t mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return NO_FILE(EMFILE) ? -1 : REAL(open)(path, flags, mode);
}
int openat(int folder, const char* path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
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
int mkdir(const char* path, mode_t mode) noexcept {
    return NO_FILE(ENOSPC) ? -1 : REAL(mkdir)(path, mode);
}
int rename(const char* from, const char* to) noexcept {
    return NO_FILE(EIO) ? -1 : REAL(rename)(from, to);
}
int renameat(int fromFolder, const char* from, int toFolder, const char* to) noexcept {
    return NO_FILE(EIO) ? -1 : REAL(renameat)(fromFolder, from, toFolder, to);
}
int linkat(int fromFolder, const char* from, int toFolder, const char* to, int flags) noexcept {
    return NO_FILE(ENOSPC) ? -1 : REAL(linkat)(fromFolder, from, toFolder, to, flags);
}
int fsync(int file) {
    return NO_FILE(EIO) ? -1 : REAL(fsync)(file);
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
ssize_t pread(int file, void* bytes, size_t count, off_t offset) {
    return NO_FILE(EIO) ? -1 : REAL(pread)(file, bytes, count, offset);
}
int fstatat(int folder, const char* path, struct stat* status, int flags) noexcept {
    return NO_FILE(EIO) ? -1 : REAL(fstatat)(folder, path, status, flags);
}
int ftruncate(int file, off_t bytes) noexcept {
    return NO_FILE(EIO) ? -1 : REAL(ftruncate)(file, bytes);
}
char* mkdtemp(char* pattern) noexcept {
    return NO_FILE(ENOSPC) ? nullptr : REAL(mkdtemp)(pattern);
}
ssize_t sendfile(int to, int from, off_t* offset, size_t count) noexcept {
    return NO_FILE(ENOSPC) ? -1 : REAL(sendfile)(to, from, offset, count);
}
int pipe2(int ends[2], int flags) noexcept {
    return NO_FILE(EMFILE) ? -1 : REAL(pipe2)(ends, flags);
}
int posix_spawnp(pid_t* child, const char* name, const posix_spawn_file_actions_t* files,
                 const posix_spawnattr_t* how, char* const arguments[], char* const environment[]) {
    return NO_FILE(EAGAIN) ? EAGAIN : REAL(posix_spawnp)(child, name, files, how, arguments, environment);
}

// The C library's streams make their own system calls, which are out of reach.
FILE* fopen(const char* path, const char* mode) {
    return NO_FILE(EMFILE) ? nullptr : REAL(fopen)(path, mode);
}
size_t fread(void* bytes, size_t size, size_t count, FILE* stream) {
    if (!NO_FILE(EIO))
        return REAL(fread)(bytes, size, count, stream);
    stream->_flags |= _IO_ERR_SEEN;
    return 0;
}
size_t fwrite(const void* bytes, size_t size, size_t count, FILE* stream) {
    if (stream == stderr || count == 0 || !NO_FILE(ENOSPC))
        return REAL(fwrite)(bytes, size, count, stream);
    const size_t written = REAL(fwrite)(bytes, size, count / 2, stream);
    stream->_flags |= _IO_ERR_SEEN;
    errno = ENOSPC;
    return written;
}
int fclose(FILE* stream) {
    if (!NO_FILE(ENOSPC))
        return REAL(fclose)(stream);
    __fpurge(stream);
    REAL(fclose)(stream);
    errno = ENOSPC;
    return EOF;
}

} // extern "C"
#pragma GCC visibility pop
