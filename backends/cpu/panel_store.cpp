#include "backends/cpu/panel_store.h"

#include <algorithm>
#include <cstdlib>
#include <unistd.h>

namespace pyre::cpu {
namespace {

constexpr long kKiB = 1024;
constexpr size_t kAlignment = 4 * kKiB;

uint64_t panelBytes() {
    long cacheBytes = 0;
#ifdef _SC_LEVEL2_CACHE_SIZE
    cacheBytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
#endif
    if (cacheBytes <= 0)
        cacheBytes = 512 * kKiB;
    return std::clamp(cacheBytes / 2, 128 * kKiB, 1024 * kKiB) / kAlignment * kAlignment;
}

} // namespace

PanelStore::PanelStore() : elements(panelBytes() / sizeof(double)) {}

PanelStore::~PanelStore() {
    for (auto& shelf : shelves)
        std::free(shelf.load());
}

PanelStore::Loan::Loan(PanelStore& store, unsigned workerNumber)
    : shelf(store.shelves[workerNumber % store.shelves.size()]), memory(shelf.exchange(nullptr)) {
    if (!memory)
        memory = static_cast<double*>(std::aligned_alloc(kAlignment, store.elements * sizeof(double)));
}

PanelStore::Loan::~Loan() {
    std::free(shelf.exchange(memory));
}

} // namespace pyre::cpu
