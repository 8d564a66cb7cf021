#include "backends/cpu/panel_store.h"

#include <algorithm>
#include <cstdlib>
#include <sys/mman.h>
#include <unistd.h>

namespace pyre::cpu {
namespace {

constexpr long kKiB = 1024;
constexpr size_t kPage = 4 * kKiB;
constexpr size_t kHugePage = 2048 * kKiB;

uint64_t panelBytes() {
    long cacheBytes = 0;
#ifdef _SC_LEVEL2_CACHE_SIZE
    cacheBytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
#endif
    if (cacheBytes <= 0)
        cacheBytes = 512 * kKiB;
    return std::clamp(cacheBytes / 2, 128 * kKiB, 1024 * kKiB) / kPage * kPage;
}

} // namespace

PanelStore PanelStore::ofCacheSize() {
    return {panelBytes(), kPage};
}

PanelStore PanelStore::ofHugePages() {
    return {kHugePage, kHugePage};
}

PanelStore::~PanelStore() {
    for (auto& slot : slots)
        std::free(slot.load());
}

PanelStore::Loan::Loan(PanelStore& store, unsigned workerNumber)
    : slot(store.slots[workerNumber % store.slots.size()]), memory(slot.exchange(nullptr)) {
    if (memory)
        return;
    memory = static_cast<double*>(std::aligned_alloc(store.alignment, store.elements * sizeof(double)));
    if (memory && store.alignment == kHugePage)
        madvise(memory, kHugePage, MADV_HUGEPAGE); // a refusal costs only speed
}

PanelStore::Loan::~Loan() {
    std::free(slot.exchange(memory));
}

} // namespace pyre::cpu
