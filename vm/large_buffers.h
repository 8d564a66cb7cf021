// Memory for the heap's large values. Freed buffers are kept for the next ones, since array code makes many
// of a size, and the system would have to clear each page of a new one.
#pragma once

#include <array>
#include <cstddef>

namespace ash {

class LargeBuffers {
public:
    LargeBuffers() = default;
    ~LargeBuffers() { keepAtMost(0); }
    LargeBuffers(const LargeBuffers&) = delete;
    LargeBuffers& operator=(const LargeBuffers&) = delete;

    // As malloc and realloc, but they throw std::bad_alloc.
    void* allocate(size_t bytes);
    void* resize(void* memory, size_t bytes);

    void release(void* memory);

    // Frees as much as is about to be taken from the system, so that what is kept never adds to the peak.
    void makeWayFor(size_t bytes) { keepAtMost(keptBytes > bytes ? keptBytes - bytes : 0); }
    void keepAtMost(size_t bytes);

private:
    struct Buffer {
        void* memory;
        size_t bytes;
    };

    void* take(size_t index);

    std::array<Buffer, 256> kept{};
    size_t count = 0;
    size_t keptBytes = 0;
};

} // namespace ash
