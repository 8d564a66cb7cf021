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
        std::atomic<double*>& shelf;
        double* memory;
    };

    PanelStore();
    ~PanelStore();
    PanelStore(const PanelStore&) = delete;
    PanelStore& operator=(const PanelStore&) = delete;

    // The doubles in a loan: half of a core's second-level cache.
    uint64_t capacity() const { return elements; }

private:
    uint64_t elements;
    std::array<std::atomic<double*>, 256> shelves{};
};

} // namespace pyre::cpu
