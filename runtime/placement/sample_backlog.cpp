#include "runtime/placement/sample_backlog.h"

#include <algorithm>
#include <bit>

namespace pyre {

namespace {

// With more, only the lowest is handed out, so that leftovers cannot pile up.
constexpr size_t kMostRanges = 256;

} // namespace

const SampleRange* SampleBacklog::openTo(bool gpu) const {
    for (const SampleRange& range : ranges) {
        if (range.need == SampleRange::Need::Any || (range.need == SampleRange::Need::Cpu && !gpu))
            return &range;
        if (range.need == SampleRange::Need::Host || ranges.size() > kMostRanges)
            break;
    }
    return nullptr;
}

SampleRange SampleBacklog::take(const SampleRange& range, uint64_t count) {
    const SampleRange taken{range.first, std::min(count, range.count), range.need};
    const auto rest = ranges.begin() + (&range - ranges.data());
    rest->first += taken.count;
    rest->count -= taken.count;
    if (rest->count == 0)
        ranges.erase(rest);
    total -= taken.count;
    return taken;
}

void SampleBacklog::giveBack(const SampleRange& range) {
    if (range.count == 0)
        return;
    const auto next = std::ranges::upper_bound(ranges, range.first, {}, &SampleRange::first);
    if (next != ranges.end() && next->first == range.end() && next->need == range.need)
        *next = {range.first, range.count + next->count, range.need};
    else
        ranges.insert(next, range);
    total += range.count;
}

uint64_t roundedToNodes(uint64_t first, uint64_t count) {
    const uint64_t grain = std::max<uint64_t>(std::bit_floor(count) / 2, 1);
    return ((first + count + grain / 2) & ~(grain - 1)) - first;
}

} // namespace pyre
