// Threads that copy between the caller's arrays and staging memory. One core copies at a fraction of the
// speed of the bus, and would make every large call wait for it.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

namespace pyre::gpu {

// Not OpenMP: that would give every thread that drives a card a pool of its own, and would make the
// caller wait for helpers that the CPU's share of the call keeps off the cores. Here the caller copies too,
// and waits only for parts that a helper has begun.
class CopyThreads {
public:
    using Job = std::function<void(uint64_t first, uint64_t count)>;

    ~CopyThreads();

    // Calls `copy`, which must not throw, on ranges that together cover `items`.
    void run(uint64_t items, uint64_t itemBytes, const Job& copy);
    void copyWords(void* to, const void* from, uint64_t words);

    unsigned threads = 1; // the most that may copy, with the caller

private:
    void startHelpers(unsigned wanted);
    void help(unsigned rank);
    void takeParts();

    // Written only while no part is unclaimed or unfinished.
    const Job* job = nullptr;
    uint64_t jobItems = 0, itemsPerPart = 0;

    std::atomic<int64_t> unclaimed{0}, unfinished{0};
    std::atomic<uint32_t> generation{0};
    std::atomic<unsigned> helpersWanted{0};
    std::atomic<bool> stopping{false};
    std::vector<std::thread> helpers;
};

} // namespace pyre::gpu
