#pragma once

#include <cstdint>
#include <sys/mman.h>
#include <unistd.h>

namespace ash {

// For a buffer that is about to be filled: faulting it in page by page can cost more than the filling.
inline void preferHugePages(void* memory, size_t bytes) {
    constexpr size_t kLeastBytes = size_t{4} << 20;
    if (bytes < kLeastBytes)
        return;
    // From the start of its page, so that malloc's mapping stays in one piece and can still be moved.
    const size_t before = reinterpret_cast<uintptr_t>(memory) % static_cast<size_t>(getpagesize());
    madvise(static_cast<char*>(memory) - before, before + bytes, MADV_HUGEPAGE);
}

} // namespace ash
