#include "backends/gpu/workspace.h"

#include <bit>
#include <utility>

namespace pyre::gpu {

bool Workspace::covers(Needs needs) const {
    return std::ranges::all_of(needs, [&](const Need& need) {
        const Pool& pool = pools[static_cast<size_t>(need.use)];
        return need.count <= pool.buffers.size() && need.bytes <= pool.bytes;
    });
}

// Growing makes the device wait, so the lanes' buffers get room to spare, and the buffers of other operations
// stay. If the budget does not allow that, only what is needed now remains.
void Workspace::grow(Needs needs) {
    for (const auto& [use, count, bytes] : needs) {
        Pool& pool = poolFor(use);
        if (bytes > pool.bytes || (use == Use::Tiles && count > pool.buffers.size()))
            resize(pool, count, use == Use::Tiles || use == Use::Data ? bytes : std::bit_ceil(bytes));
        pool.buffers.resize(std::max<uint64_t>(count, pool.buffers.size()));
    }
    uint64_t total = 0;
    for (const Pool& pool : pools)
        total += pool.buffers.size() * pool.bytes;
    if (total <= allowed.bytes)
        return;
    for (Pool& pool : pools) {
        const auto need = std::ranges::find(needs, static_cast<Use>(&pool - pools.data()), &Need::use);
        need == needs.end() ? resize(pool, 0, 0) : resize(pool, need->count, need->bytes);
    }
}

void Workspace::resize(Pool& pool, uint64_t count, uint64_t bytes) {
    if (bytes != pool.bytes || count < pool.buffers.size()) {
        pool.contents = {};
        for (BufferId& buffer : pool.buffers) {
            if (buffer == 0)
                continue;
            allocatedBytes -= pool.bytes;
            engine.free(std::exchange(buffer, 0));
        }
    }
    pool.buffers.resize(count);
    pool.bytes = bytes;
}

BufferId Workspace::buffer(Use use, uint64_t index) {
    Pool& pool = poolFor(use);
    if (pool.buffers[index] == 0) {
        pool.buffers[index] = engine.allocate(use, pool.bytes);
        allocatedBytes += pool.bytes;
    }
    return pool.buffers[index];
}

bool Workspace::claim(Use use, const Contents& contents) {
    return std::exchange(poolFor(use).contents, contents) == contents;
}

void Workspace::forgetContents() {
    for (Pool& pool : pools)
        pool.contents = {};
}

void Workspace::freeAll() {
    for (Pool& pool : pools)
        resize(pool, 0, 0);
}

bool Workspace::shrink() {
    freeAll();
    const bool canShrink = allowed.bytes > Budget::kSmallest;
    allowed.bytes = canShrink ? std::max(allowed.bytes / 2, Budget::kSmallest) : allowed.limits.budgetBytes;
    return canShrink;
}

void Workspace::reviewBudget() {
    const uint64_t full = allowed.limits.budgetBytes;
    if (allowed.bytes < full)
        allowed.bytes = std::clamp((engine.freeBytes() + allocatedBytes) / 2, allowed.bytes, full);
}

} // namespace pyre::gpu
