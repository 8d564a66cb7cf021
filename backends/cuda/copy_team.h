// Threads that copy between the caller's memory and pinned staging. One core copies at a fraction of the
// speed of the bus, and would make every large call wait for it.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

namespace pyre::cuda {

// Not OpenMP: that would give every thread that drives a card a pool of its own, and would make the
// caller wait for helpers that the CPU's share of the call keeps off the cores. Here the caller copies too,
// and waits only for parts that a helper has begun.
class CopyTeam {
public:
    using Copy = std::function<void(uint64_t first, uint64_t count)>;

    CopyTeam() = default;
    ~CopyTeam();
    CopyTeam(const CopyTeam&) = delete;
    CopyTeam& operator=(const CopyTeam&) = delete;

    // Calls `copy`, which must not throw, on ranges that together cover `items`, on up to `threads` threads.
    void share(uint64_t items, uint64_t itemBytes, unsigned threads, const Copy& copy);

private:
    void hire(unsigned wanted);
    void help(unsigned rank);
    void takeParts();

    // Written only while no part is unclaimed or unfinished.
    const Copy* job = nullptr;
    uint64_t jobItems = 0, itemsPerPart = 0;

    std::atomic<int64_t> unclaimed{0}, unfinished{0};
    std::atomic<uint32_t> announcements{0};
    std::atomic<unsigned> invited{0};
    std::atomic<bool> leaving{false};
    std::vector<std::thread> helpers;
};

} // namespace pyre::cuda
