#include "backends/cpu/scratch.h"

#include "base/cgroup.h"

#include <new>
#include <utility>

namespace pyre::cpu {

thread_local Scratch::Block Scratch::kept;

Scratch::~Scratch() {
    if (block.lines && block.bytes <= kUsualBytes)
        kept = std::move(block);
}

std::byte* Scratch::atLeast(size_t wanted) {
    if (!block.lines)
        block = std::exchange(kept, {});
    if (!block.lines || block.bytes < wanted) {
        block = {};
        block.lines.reset(new (std::nothrow) CacheLine[(wanted + sizeof(CacheLine) - 1) / sizeof(CacheLine)]);
        block.bytes = wanted;
    }
    return reinterpret_cast<std::byte*>(block.lines.get());
}

// The script's own data, and other programs, need memory too.
size_t Scratch::share(unsigned threads) {
    static const size_t kMemory = base::machineMemoryBytes();
    return kMemory / 4 / threads;
}

} // namespace pyre::cpu
