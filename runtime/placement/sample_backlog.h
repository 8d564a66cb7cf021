// The samples of a kernel's call that nobody has been given yet. The lowest go first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace pyre {

struct SampleRange {
    enum class Need : uint8_t {
        Any,
        Cpu, // its code, or else the host
        Host // they are likely to raise, so nothing later is handed out before they have run
    };

    uint64_t first = 0;
    uint64_t count = 0;
    Need need = Need::Any;

    uint64_t end() const { return first + count; }
};

class SampleBacklog {
public:
    explicit SampleBacklog(const SampleRange& all) { giveBack(all); }

    bool empty() const { return ranges.empty(); }
    uint64_t samples() const { return total; }
    const SampleRange& front() const { return ranges.front(); }

    // The lowest range that compiled code may take now, or null.
    const SampleRange* openTo(bool gpu) const;

    // At most `count` leading samples of one of the ranges.
    SampleRange take(const SampleRange& range, uint64_t count);

    void giveBack(const SampleRange& range);

private:
    std::vector<SampleRange> ranges; // in order
    uint64_t total = 0;
};

// About `count`, such that a piece from `first` ends where a large node of the tree sum does.
uint64_t roundedToNodes(uint64_t first, uint64_t count);

} // namespace pyre
