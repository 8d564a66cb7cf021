// LLVM, glslang and OpenMP end the process if they get no memory. Under `ulimit -v` or `ulimit -d`, we look
// before calling them. Another thread may still take the room meanwhile.
#pragma once

#include <cstddef>
#include <sys/mman.h>
#include <sys/resource.h>

namespace base {

// For a compiler's plugin, and its work on the largest function or kernel.
constexpr size_t kSpaceForCompiler = size_t{384} << 20;
constexpr const char* kNoSpaceForCompiler = "under 384 MiB of address space is left (ulimit -v or -d)";

inline bool hasAddressSpace(size_t bytes) {
    const auto isUnlimited = [](auto resource) {
        rlimit limit{};
        return getrlimit(resource, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
    };
    if (isUnlimited(RLIMIT_AS) && isUnlimited(RLIMIT_DATA))
        return true;
    void* probe =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return probe != MAP_FAILED && munmap(probe, bytes) == 0;
}

} // namespace base
