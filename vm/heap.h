// Memory for values, under a precise mark collector that never moves anything.
//
// Small things are cells in 64 KiB blocks of one size each. A block's mark bits double as its free list:
// allocation bumps a pointer through the gaps between marked cells, so there is no sweep and dead cells are
// never touched. Large buffers come from malloc. Nothing has a header or a finaliser, since a value's tag
// gives its type, and a buffer is marked by the object that owns it.
//
// Allocating never collects. It only makes a collection due, and engines run that at their next safe point,
// where every live value is on the value stack. So C++ code may hold values in local variables, except
// across a call back into Ash. Running out of memory throws std::bad_alloc.
#pragma once

#include "vm/large_buffers.h"

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace ash {

class Heap {
public:
    static constexpr size_t kLargestCell = 8192;

    Heap() = default;
    ~Heap();
    Heap(const Heap&) = delete;
    Heap& operator=(const Heap&) = delete;

    // Uninitialised, aligned to 16, and at most kLargestCell bytes.
    void* allocateCell(size_t bytes) {
        const size_t sizeClass = classOf(bytes);
        Gap& gap = gaps[sizeClass];
        char* cell = gap.next;
        if (cell == gap.end) [[unlikely]]
            return allocateInNextGap(sizeClass);
        gap.next = cell + sizeOfClass(sizeClass);
        return cell;
    }

    void* allocateBuffer(size_t bytes) {
        return bytes <= kLargestCell ? allocateCell(bytes) : allocateLarge(bytes);
    }

    // Many buffers of one size above kLargestCell, such as the rows of a matrix that is about to be filled.
    // They lie side by side on huge pages, which are several times quicker to fault in than malloc's.
    std::vector<void*> allocateRows(size_t count, size_t bytes);

    // Grows a buffer of more than kLargestCell bytes, which may move.
    void* resizeLarge(void* buffer, size_t bytes);

    // Whether so many more bytes are within the limit. A huge result can be refused before any work on it.
    bool hasRoom(double bytes);

    // So many bytes of cells are about to be wanted, so the next collection should not hand them back to the
    // system.
    void expectCells(size_t bytes) { expected = bytes; }

    bool collectionDue() const { return due; }
    void requestCollection() { due = true; }

    // A collection is clearMarks(), then marking all that is reachable, then releaseUnmarked().
    // If marking cannot finish, keepEverything() takes the place of the last step.
    void clearMarks();
    void releaseUnmarked();
    void keepEverything();

    // False if it was marked already.
    bool markCell(const void* cell) {
        const auto address = reinterpret_cast<uintptr_t>(cell);
        auto* block = reinterpret_cast<Block*>(address & ~(kBlockBytes - 1));
        const size_t granule = (address & (kBlockBytes - 1)) / kGranule;
        uint64_t& word = block->marks[granule / 64];
        const uint64_t bit = uint64_t{1} << (granule % 64);
        if (word & bit)
            return false;
        word |= bit;
        return true;
    }
    void markBuffer(const void* buffer, size_t bytes);

    // Every allocation makes a collection due, and dead cells are overwritten, so a missed root shows.
    void setStress(bool on) {
        stress = on;
        gaps = {};
    }
    void setLimit(size_t bytes) { limit = bytes; }

    size_t liveBytes() const { return live; } // as of the latest collection

    // Garbage included. Another thread may ask, and gets a recent answer.
    [[gnu::no_sanitize_thread]] size_t heldBytes() const {
        return *static_cast<const volatile size_t*>(&held);
    }

    size_t collections() const { return collectionCount; }

private:
    friend struct NativeLayout;

    static constexpr size_t kBlockBytes = 65536;
    static constexpr size_t kSlabBytes = size_t{16} << 20;
    static constexpr size_t kGranule = 16;
    static constexpr size_t kClasses = 36;
    static constexpr size_t kSmallestBudget = size_t{4} << 20;

    struct alignas(64) Block {
        std::array<uint64_t, kBlockBytes / kGranule / 64> marks;
        Block* next;
        size_t touched; // no cell at or past this offset was ever handed out
        bool survived;  // a collection; a newer block stands before those that were searched already
    };

    struct alignas(16) Large {
        size_t bytes;
        uint32_t index; // in `larges`
        bool marked;
        bool inSlab = false;
    };

    // From allocateRows. It is aligned to kSlabBytes, so its buffers can find it.
    struct alignas(16) Slab {
        size_t bytes;
        size_t buffers;      // that are in use
        size_t markedIn = 0; // the latest collection that reached one, counted from 1
    };

    struct Gap {
        char* next = nullptr;
        char* end = nullptr;
    };

    struct BlockList {
        Block* first = nullptr;
        Block* searching = nullptr; // where the search for a gap goes on
        size_t offset = sizeof(Block);
    };

    // Steps of 16 up to 256 bytes, then four sizes to each doubling.
    static constexpr size_t classOf(size_t bytes) {
        if (bytes <= 256)
            return (bytes - 1) / kGranule;
        const size_t width = std::bit_width(bytes - 1);
        return 4 * width - 24 + ((bytes - 1) >> (width - 3));
    }
    static constexpr size_t sizeOfClass(size_t sizeClass) {
        return sizeClass < 16 ? (sizeClass + 1) * kGranule : (sizeClass % 4 + 5) << (sizeClass / 4 + 2);
    }

    void* allocateInNextGap(size_t sizeClass);
    void* allocateLarge(size_t bytes);
    void* adoptLarge(void* memory, size_t bytes, bool inSlab);
    static Slab* slabOf(Large* large);
    void freeLarge(Large* large);
    Block* takeBlock();
    void mapChunk();
    void requireRoom(size_t bytes);
    void spend(size_t bytes);
    void releaseBlocks(size_t sizeClass);
    void releaseLarges();
    void trimSpareBlocks();

    std::array<Gap, kClasses> gaps{};
    bool due = false;
    bool stress = false;
    std::array<BlockList, kClasses> lists{};
    std::vector<Block*> spare;    // empty and resident
    std::vector<Block*> unbacked; // never touched, or handed back to the system
    std::vector<void*> chunks;
    std::vector<Large*> larges;
    size_t live = 0;
    size_t held = 0;
    size_t spent = 0; // since the latest collection
    size_t expected = 0;
    size_t budget = kSmallestBudget;
    size_t limit = 0; // found when the heap first grows large
    size_t collectionCount = 0;
    LargeBuffers buffers;
};

} // namespace ash
