#include "vm/heap.h"

#include "base/cgroup.h"
#include "vm/limits.h"
#include "vm/memory_limit.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

#if defined(__SANITIZE_ADDRESS__)
#define ASH_POISONS_CELLS
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ASH_POISONS_CELLS
#endif
#endif
#ifdef ASH_POISONS_CELLS
#include <sanitizer/asan_interface.h>
#endif

namespace ash {

namespace {

constexpr size_t kChunkBytes = size_t{2} << 20; // one huge page

// Below this, the machine's memory is not worth asking about.
constexpr double kSurelyAvailable = 32 << 20;

// AddressSanitizer is told which cells are free, so that it reports a use of one. Under stress each gap is
// one cell, and it also sees most overruns from one value into the next.
#ifdef ASH_POISONS_CELLS
constexpr bool kPoisons = true;

void setUsable(void* bytes, size_t count, bool usable) {
    (usable ? __asan_unpoison_memory_region : __asan_poison_memory_region)(bytes, count);
}
#else
constexpr bool kPoisons = false;

void setUsable(void*, size_t, bool) {}
#endif

template <typename Element>
void reserveMore(std::vector<Element>& list, size_t wanted) {
    if (list.capacity() < wanted)
        list.reserve(2 * wanted);
}

// Both are multiples of the page size.
char* mapAligned(size_t bytes, size_t alignment) {
    void* mapped =
        mmap(nullptr, bytes + alignment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        throw std::bad_alloc();
    const size_t before = -reinterpret_cast<uintptr_t>(mapped) % alignment;
    char* aligned = static_cast<char*>(mapped) + before;
    if (before != 0)
        munmap(mapped, before);
    munmap(aligned + bytes, alignment - before);
    return aligned;
}

void discardPagesWithin(void* memory, size_t bytes) {
    const auto page = static_cast<size_t>(getpagesize());
    const size_t before = -reinterpret_cast<uintptr_t>(memory) % page;
    if (bytes >= before + page)
        madvise(static_cast<char*>(memory) + before, (bytes - before) / page * page, MADV_DONTNEED);
}

// The offset of the first marked cell at or after `offset`, or `end`.
template <typename Marks>
size_t nextMarked(const Marks& marks, size_t offset, size_t end, size_t granuleBytes) {
    size_t index = offset / granuleBytes / 64;
    uint64_t word = marks[index] & (~uint64_t{0} << (offset / granuleBytes % 64));
    while (word == 0) {
        if (++index == marks.size())
            return end;
        word = marks[index];
    }
    return (index * 64 + std::countr_zero(word)) * granuleBytes;
}

template <typename Block>
void spoilDeadCells(Block& block, size_t cellBytes, size_t granuleBytes, bool overwrite) {
    for (size_t start = sizeof(Block); start < block.touched;) {
        const size_t end = nextMarked(block.marks, start, block.touched, granuleBytes);
        if (end > start) {
            char* dead = reinterpret_cast<char*>(&block) + start;
            setUsable(dead, end - start, true);
            if (overwrite)
                std::memset(dead, 0xFF, end - start);
            setUsable(dead, end - start, false);
        }
        start = end + cellBytes;
    }
}

} // namespace

Heap::~Heap() {
    for (Large* large : larges)
        freeLarge(large);
    for (void* chunk : chunks) {
        setUsable(chunk, kChunkBytes, true);
        munmap(chunk, kChunkBytes);
    }
}

bool Heap::hasRoom(double bytes) {
    const double wanted = static_cast<double>(held - spare.size() * kBlockBytes) + bytes;
    if (limit == 0) {
        if (wanted < kSurelyAvailable)
            return true;
        limit = static_cast<size_t>(static_cast<double>(base::machineMemoryBytes()) * kHeapShareOfMemory);
    }
    return wanted <= static_cast<double>(limit);
}

void Heap::requireRoom(size_t bytes) {
    if (!hasRoom(static_cast<double>(bytes)))
        passLimit(MemoryLimit::Heap);
}

void Heap::spend(size_t bytes) {
    spent += bytes;
    if (spent >= budget || stress)
        due = true;
}

void Heap::mapChunk() {
    // Room is made first, so that a collection never has to allocate.
    const size_t blocks = (chunks.size() + 1) * (kChunkBytes / kBlockBytes);
    reserveMore(chunks, chunks.size() + 1);
    reserveMore(spare, blocks);
    reserveMore(unbacked, blocks);

    char* chunk = mapAligned(kChunkBytes, kChunkBytes);
    // A small script should not pay for clearing a huge page.
    if (!chunks.empty())
        madvise(chunk, kChunkBytes, MADV_HUGEPAGE);
    chunks.push_back(chunk);
    for (size_t offset = kChunkBytes; offset > 0; offset -= kBlockBytes)
        unbacked.push_back(reinterpret_cast<Block*>(chunk + offset - kBlockBytes));
}

Heap::Block* Heap::takeBlock() {
    requireRoom(kBlockBytes);
    if (spare.empty()) {
        buffers.makeWayFor(kBlockBytes);
        if (unbacked.empty())
            mapChunk();
        spare.push_back(unbacked.back());
        unbacked.pop_back();
        held += kBlockBytes;
    }
    Block* block = new (spare.back()) Block{};
    spare.pop_back();
    setUsable(block + 1, kBlockBytes - sizeof(Block), false);
    return block;
}

void* Heap::allocateInNextGap(size_t sizeClass) {
    BlockList& list = lists[sizeClass];
    const size_t size = sizeOfClass(sizeClass);
    const size_t blockEnd = kBlockBytes - (kBlockBytes - sizeof(Block)) % size;
    for (;;) {
        if (!list.searching) {
            // It goes in front, so the search ends again after it.
            Block* block = takeBlock();
            block->next = list.first;
            list = {block, block, sizeof(Block)};
        }
        Block* block = list.searching;
        while (list.offset < blockEnd) {
            const size_t start = list.offset;
            size_t end = nextMarked(block->marks, start, blockEnd, kGranule);
            if (end == start) {
                list.offset += size;
                continue;
            }
            if (stress)
                end = start + size;
            list.offset = end;
            block->touched = std::max(block->touched, end);
            spend(end - start);
            char* bytes = reinterpret_cast<char*>(block);
            setUsable(bytes + start, end - start, true);
            gaps[sizeClass] = {bytes + start + size, bytes + end};
            return bytes + start;
        }
        list.searching = block->survived ? block->next : nullptr;
        list.offset = sizeof(Block);
    }
}

void* Heap::allocateLarge(size_t bytes) {
    requireRoom(bytes);
    reserveMore(larges, larges.size() + 1);
    return adoptLarge(buffers.allocate(sizeof(Large) + bytes), bytes, false);
}

void* Heap::adoptLarge(void* memory, size_t bytes, bool inSlab) {
    larges.push_back(new (memory) Large{bytes, static_cast<uint32_t>(larges.size()), false, inSlab});
    held += bytes;
    spend(bytes);
    return larges.back() + 1;
}

std::vector<void*> Heap::allocateRows(size_t count, size_t bytes) {
    std::vector<void*> rows;
    rows.reserve(count);
    reserveMore(larges, larges.size() + count);
    const size_t step = (sizeof(Large) + bytes + kGranule - 1) / kGranule * kGranule;
    while (rows.size() < count) {
        const size_t together = std::min(count - rows.size(), (kSlabBytes - sizeof(Slab)) / step);
        if (together < 2 || together * step < kChunkBytes) {
            rows.push_back(allocateLarge(bytes));
            continue;
        }
        requireRoom(together * bytes);
        const size_t slabBytes =
            (sizeof(Slab) + together * step + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
        buffers.makeWayFor(slabBytes);
        char* slab = mapAligned(slabBytes, kSlabBytes);
        madvise(slab, slabBytes, MADV_HUGEPAGE);
        new (slab) Slab{slabBytes, together};
        for (size_t i = 0; i < together; ++i)
            rows.push_back(adoptLarge(slab + sizeof(Slab) + i * step, bytes, true));
    }
    return rows;
}

Heap::Slab* Heap::slabOf(Large* large) {
    return reinterpret_cast<Slab*>(reinterpret_cast<uintptr_t>(large) & ~(kSlabBytes - 1));
}

void Heap::freeLarge(Large* large) {
    if (!large->inSlab)
        buffers.release(large);
    else if (Slab* slab = slabOf(large); --slab->buffers == 0)
        munmap(slab, slab->bytes);
}

void* Heap::resizeLarge(void* buffer, size_t bytes) {
    Large* large = static_cast<Large*>(buffer) - 1;
    if (large->inSlab)
        return std::memcpy(allocateLarge(bytes), buffer, large->bytes);
    const size_t added = bytes - large->bytes;
    requireRoom(added);
    auto* moved = static_cast<Large*>(buffers.resize(large, sizeof(Large) + bytes));
    moved->bytes = bytes;
    larges[moved->index] = moved;
    held += added;
    spend(added);
    return moved + 1;
}

void Heap::markBuffer(const void* buffer, size_t bytes) {
    if (bytes <= kLargestCell)
        markCell(buffer);
    else
        (static_cast<Large*>(const_cast<void*>(buffer)) - 1)->marked = true;
}

void Heap::clearMarks() {
    for (const BlockList& list : lists)
        for (Block* block = list.first; block; block = block->next)
            block->marks = {};
    for (Large* large : larges)
        large->marked = false;
    gaps = {};
}

void Heap::keepEverything() {
    for (BlockList& list : lists)
        list.searching = nullptr;
}

void Heap::releaseBlocks(size_t sizeClass) {
    BlockList& list = lists[sizeClass];
    const size_t size = sizeOfClass(sizeClass);
    for (Block** link = &list.first; *link;) {
        Block* block = *link;
        if (stress || kPoisons)
            spoilDeadCells(*block, size, kGranule, stress);
        size_t cells = 0;
        for (const uint64_t word : block->marks)
            cells += word ? std::popcount(word) : 0;
        live += cells * size;
        if (cells == 0) {
            *link = block->next;
            spare.push_back(block);
        } else {
            block->survived = true;
            link = &block->next;
        }
    }
    list = {list.first, list.first, sizeof(Block)};
}

void Heap::releaseLarges() {
    const size_t collection = collectionCount + 1;
    for (Large* large : larges)
        if (large->inSlab && large->marked)
            slabOf(large)->markedIn = collection;
    uint32_t kept = 0;
    for (Large* large : larges) {
        if (large->marked) {
            live += large->bytes;
            large->index = kept;
            larges[kept++] = large;
        } else {
            held -= large->bytes;
            // Or one row that is kept would hold the memory of all its neighbours.
            if (large->inSlab && slabOf(large)->markedIn == collection)
                discardPagesWithin(large + 1, large->bytes);
            freeLarge(large);
        }
    }
    larges.resize(kept);
}

void Heap::trimSpareBlocks() {
    buffers.keepAtMost(2 * budget);
    const size_t kept = 2 * budget + 8 * kSmallestBudget + std::exchange(expected, 0);
    while (spare.size() * kBlockBytes > kept) {
        madvise(spare.back(), kBlockBytes, MADV_DONTNEED);
        unbacked.push_back(spare.back());
        spare.pop_back();
        held -= kBlockBytes;
    }
}

void Heap::releaseUnmarked() {
    live = 0;
    for (size_t sizeClass = 0; sizeClass < kClasses; ++sizeClass)
        releaseBlocks(sizeClass);
    const size_t inCells = live;
    releaseLarges();

    // Doubling keeps the cost of marking in proportion to allocation. Near the limit, collections come
    // sooner, so that garbage is not what fills the heap.
    // Array arithmetic makes an array in the time that marking takes to look through one, so it gets more
    // room.
    budget = std::max(live + std::min(3 * (live - inCells), 3 * kSmallestBudget), kSmallestBudget);
    if (limit != 0)
        budget = std::min(budget, std::max((limit - std::min(live, limit)) / 2, limit / 32));
    spent = 0;
    due = false;
    ++collectionCount;
    trimSpareBlocks();
}

} // namespace ash
