#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace pyre::cpu {

// The processors that a team's threads are on. Linux often wakes a thread on the processor of its waker while
// others idle, above all in a virtual machine, and may leave it there for a second. OpenMP's threads spin
// while they wait, so two on one processor make even the shortest call last several time slices.
class OccupiedProcessors {
public:
    // Notes the calling thread's processor. If a teammate has it, the thread moves to a free one that its
    // affinity allows. It is not pinned there.
    void moveToFreeOne();

private:
    static constexpr int kMostProcessors = 1024;

    bool claim(int processor);

    std::array<std::atomic<uint64_t>, kMostProcessors / 64> taken{};
};

} // namespace pyre::cpu
