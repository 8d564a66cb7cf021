// One thread's memory for the arrays of a user's kernel.
#pragma once

#include <cstddef>
#include <memory>

namespace pyre::cpu {

// Arrays have far more room than most samples touch, and only what is touched takes memory. A thread keeps a
// block of the usual size for its next piece, which then has no page faults.
class Scratch {
public:
    static constexpr size_t kUsualBytes = size_t{64} << 20;

    Scratch() = default;
    ~Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    // Null if the system has not so much. Growing loses the contents.
    std::byte* atLeast(size_t wanted);

    // What each of so many threads may take.
    static size_t share(unsigned threads);

private:
    struct alignas(64) CacheLine {
        std::byte bytes[64];
    };

    struct Block {
        std::unique_ptr<CacheLine[]> lines;
        size_t bytes = 0;
    };

    static thread_local Block kept;
    Block block;
};

} // namespace pyre::cpu
