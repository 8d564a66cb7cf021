// Memory for packed panels, kept between calls because fresh pages cost as much as a small product.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace pyre::cpu {

// It takes no lock and ties nothing to a thread, so it is safe after fork, at exit, and when a progress
// callback starts another product.
class PanelStore {
public:
    class Loan {
    public:
        Loan(PanelStore& store, unsigned workerNumber);
        ~Loan();
        Loan(const Loan&) = delete;
        Loan& operator=(const Loan&) = delete;

        // Null if memory has run out.
        double* panels() const { return memory; }

    private:
        std::atomic<double*>& slot;
        double* memory;
    };

    // Half of a core's second-level cache.
    static PanelStore ofCacheSize();
    // A huge page where the system grants one. That spreads evenly over the sets of the cache and needs one
    // translation, but all of it is cleared at its first use.
    static PanelStore ofHugePages();

    ~PanelStore();
    PanelStore(const PanelStore&) = delete;
    PanelStore& operator=(const PanelStore&) = delete;

    // The doubles in a loan.
    uint64_t capacity() const { return elements; }

private:
    PanelStore(uint64_t bytes, uint64_t alignment) : elements(bytes / sizeof(double)), alignment(alignment) {}

    uint64_t elements;
    uint64_t alignment;
    std::array<std::atomic<double*>, 256> slots{};
};

} // namespace pyre::cpu
