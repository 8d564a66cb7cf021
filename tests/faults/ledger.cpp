#include "ledger.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <span>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace faults {

namespace {

constexpr size_t kPlaces = 1 << 19;
constexpr size_t kPageBytes = 4096;
constexpr int kMostDescriptors = 256;

// An address keeps its place for good. Neighbours get neighbouring places, so few pages are touched.
struct Place {
    std::atomic<uintptr_t> address;
    std::atomic<size_t> bytes; // zero once it is freed
    uint64_t number;
};

struct Block {
    uintptr_t begin, end;
    const Place* place;
    bool reached;
};

// The one mapping whose pointers do not count.
struct Ledger {
    Place places[kPlaces];
    std::atomic<uint32_t> usedCount;
    uint32_t used[kPlaces];
    Block blocks[kPlaces];
    Block* unvisited[kPlaces];
    char maps[1 << 20];
};

Ledger* ledger = nullptr;
std::atomic<bool> searching = false;

Place* placeOf(void* block, bool makes) {
    const auto address = reinterpret_cast<uintptr_t>(block);
    for (size_t index = (address / 32 + (address >> 24) * 40503) % kPlaces;; index = (index + 1) % kPlaces) {
        Place& place = ledger->places[index];
        uintptr_t found = place.address;
        if (found == 0 && !makes)
            return nullptr;
        if (found == 0 && place.address.compare_exchange_strong(found, address)) {
            const uint32_t count = ledger->usedCount++;
            if (count > kPlaces / 2)
                std::abort();
            ledger->used[count] = static_cast<uint32_t>(index);
            return &place;
        }
        if (found == address)
            return &place;
    }
}

class Search {
public:
    Search() {
        size_t count = 0;
        for (const uint32_t index : std::span(ledger->used, ledger->usedCount))
            if (const Place& place = ledger->places[index]; place.bytes != 0)
                ledger->blocks[count++] = {place.address, place.address + place.bytes, &place, false};
        blocks = {ledger->blocks, count};
        std::ranges::sort(blocks, {}, &Block::begin);
    }

    void run() {
        if (blocks.empty())
            return;
        // The bare calls, since the shim may be failing the library's.
        const long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY);
        char* end = ledger->maps;
        for (long got; (got = syscall(SYS_read, file, end, std::end(ledger->maps) - end - 1)) > 0;)
            end += got;
        syscall(SYS_close, file);
        for (char *line = ledger->maps, *next; (next = std::strchr(line, '\n')); line = next + 1) {
            *next = '\0';
            const uintptr_t first = std::strtoull(line, &line, 16);
            const uintptr_t last = std::strtoull(line + 1, &line, 16);
            // main() has returned, so its stack holds only stale words.
            if (std::strncmp(line, " rw-p", 5) == 0 && !std::strstr(line, "[stack]"))
                scanMapping(first, last);
        }
        while (waiting > 0) {
            const Block* block = ledger->unvisited[--waiting];
            scan(block->begin, block->end);
        }
    }

    std::span<Block> blocks;

private:
    void scanMapping(uintptr_t first, uintptr_t last) {
        const auto own = reinterpret_cast<uintptr_t>(ledger);
        unsigned char resident[512];
        for (; first < last; first += sizeof resident * kPageBytes) {
            const size_t pages = std::min((last - first) / kPageBytes, sizeof resident);
            if (mincore(reinterpret_cast<void*>(first), pages * kPageBytes, resident) != 0)
                continue;
            for (size_t page = 0; page < pages; ++page)
                if (const uintptr_t at = first + page * kPageBytes;
                    resident[page] & 1 && at - own >= sizeof *ledger)
                    scanBetweenBlocks(at, at + kPageBytes);
        }
    }

    void scanBetweenBlocks(uintptr_t first, uintptr_t last) {
        for (auto block = std::ranges::upper_bound(blocks, first, {}, &Block::end);
             block != blocks.end() && block->begin < last; ++block) {
            scan(first, block->begin);
            first = (block->end + 7) & ~uintptr_t{7};
        }
        scan(first, last);
    }

    void scan(uintptr_t first, uintptr_t last) {
        const uintptr_t lowest = blocks.front().begin, range = blocks.back().end - lowest;
        for (; first + sizeof(uintptr_t) <= last; first += sizeof(uintptr_t)) {
            const uintptr_t word = *reinterpret_cast<const uintptr_t*>(first);
            if (word - lowest >= range)
                continue;
            Block& block = *std::ranges::upper_bound(blocks, word, {}, &Block::end);
            // malloc's own pointers to a free chunk lead to the last word of the block before it.
            const bool isMallocs = word != block.begin && word % 16 == 0 && block.end - word <= 8;
            if (word >= block.begin && !block.reached && !isMallocs) {
                block.reached = true;
                ledger->unvisited[waiting++] = &block;
            }
        }
    }

    size_t waiting = 0;
};

} // namespace

void openLedger() {
    ledger = static_cast<Ledger*>(mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    madvise(ledger, sizeof(Ledger), MADV_NOHUGEPAGE);
}

void noteAllocated(void* block, size_t bytes, uint64_t number) {
    if (!ledger || !block || searching)
        return;
    Place* place = placeOf(block, true);
    place->number = number;
    place->bytes = bytes;
}

bool noteFreed(void* block) {
    if (Place* place = ledger ? placeOf(block, false) : nullptr)
        place->bytes = 0;
    return !searching;
}

void findLeaks(Tally& tally) {
    for (int file = 0; file < kMostDescriptors; ++file)
        tally.descriptors += fcntl(file, F_GETFD) >= 0 ? 1 : 0;
    if (ledger) {
        searching = true;
        Search search;
        search.run();
        for (const Block& block : search.blocks) {
            if (block.reached || block.place->bytes == 0)
                continue;
            if (tally.lostBlocks++ == 0 || block.place->number < tally.firstLost)
                tally.firstLost = block.place->number;
        }
    }
    tally.inspected = 1;
}

} // namespace faults
