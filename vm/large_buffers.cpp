#include "vm/large_buffers.h"

#include "vm/huge_pages.h"

#include <cstdlib>
#include <malloc.h>
#include <new>

namespace ash {

namespace {

// malloc reuses smaller ones well by itself. AddressSanitizer must see every buffer freed.
#ifdef __SANITIZE_ADDRESS__
constexpr size_t kLeastKept = SIZE_MAX;
#else
constexpr size_t kLeastKept = size_t{64} << 10;
#endif

} // namespace

void* LargeBuffers::allocate(size_t bytes) {
    for (size_t index = bytes >= kLeastKept ? count : 0; index-- > 0;)
        if (kept[index].bytes >= bytes && kept[index].bytes - bytes <= bytes / 4)
            return take(index);
    void* memory = resize(nullptr, bytes);
    preferHugePages(memory, bytes);
    return memory;
}

void* LargeBuffers::resize(void* memory, size_t bytes) {
    if (bytes >= kLeastKept)
        makeWayFor(bytes);
    void* moved = std::realloc(memory, bytes);
    if (!moved && count > 0) {
        keepAtMost(0);
        moved = std::realloc(memory, bytes);
    }
    if (!moved)
        throw std::bad_alloc();
    return moved;
}

void LargeBuffers::release(void* memory) {
    const size_t bytes = malloc_usable_size(memory);
    if (bytes < kLeastKept || count == kept.size())
        return std::free(memory);
    kept[count++] = {memory, bytes};
    keptBytes += bytes;
}

void LargeBuffers::keepAtMost(size_t bytes) {
    while (keptBytes > bytes)
        std::free(take(count - 1));
}

void* LargeBuffers::take(size_t index) {
    const Buffer taken = kept[index];
    kept[index] = kept[--count];
    keptBytes -= taken.bytes;
    return taken.memory;
}

} // namespace ash
