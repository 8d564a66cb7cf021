// Both algorithms deal the numbers into buckets of neighbouring values, and go on within each bucket. Buckets
// divide the span between the least and the greatest number, so no pass is spent on bits that all share.
#include "stdlib/numbers/radix.h"

#include "vm/process.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

namespace ash {

namespace {

constexpr size_t kMostByInsertion = 24;

// With more, the ends of the buckets that are being written do not stay in the nearest caches.
constexpr int kMostDealingBits = 11;

// Where few buckets are written, or all the numbers fit a cache anyway.
constexpr int kMostCountingBits = 15;

// Ascends with the number, and is the same for both zeros.
int64_t keyOf(double number) {
    const auto bits = std::bit_cast<int64_t>(number);
    const int64_t sign = bits >> 63;
    return ((bits & INT64_MAX) ^ sign) - sign;
}

class Buckets {
public:
    Buckets(std::span<const double> numbers, int bits) {
        int64_t least = INT64_MAX;
        int64_t most = INT64_MIN;
        for (const double number : numbers) {
            least = std::min(least, keyOf(number));
            most = std::max(most, keyOf(number));
        }
        first = static_cast<uint64_t>(least);
        const uint64_t width = static_cast<uint64_t>(most) - first;
        shift = std::max(static_cast<int>(std::bit_width(width)) - bits, 0);
        count = (width >> shift) + 1;
    }

    size_t of(double number) const { return (static_cast<uint64_t>(keyOf(number)) - first) >> shift; }

    // Whether the numbers within a bucket are all equal.
    bool isFinal() const { return shift == 0; }

    std::vector<uint32_t> sizes(std::span<const double> numbers) const {
        std::vector<uint32_t> counted(count);
        for (const double number : numbers)
            ++counted[of(number)];
        return counted;
    }

private:
    uint64_t first;
    int shift;
    size_t count;
};

// `to` may be `from`. Fast if each number is near its place.
void insertAll(const double* from, double* to, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        const double number = from[i];
        size_t place = i;
        for (; place > 0 && to[place - 1] > number; --place)
            to[place] = to[place - 1];
        to[place] = number;
    }
}

class Sorter {
public:
    bool sort(std::span<const double> numbers, double* sorted) {
        const int bits = static_cast<int>(std::bit_width(numbers.size()));
        const Buckets buckets(numbers, bits <= kMostCountingBits ? bits : kMostDealingBits);
        std::vector<uint32_t> ends = buckets.sizes(numbers);
        std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
        for (const double number : numbers)
            sorted[ends[buckets.of(number)]++] = number;
        if (buckets.isFinal())
            return true;

        // A run of small buckets is finished in one sweep.
        size_t unsorted = 0;
        size_t start = 0;
        for (const size_t end : ends) {
            if (end - start > kMostByInsertion) {
                insertAll(sorted + unsorted, sorted + unsorted, start - unsorted);
                if (isInterrupted() || !sort(setAside({sorted + start, sorted + end}), sorted + start))
                    return false;
                unsorted = end;
            }
            start = end;
        }
        insertAll(sorted + unsorted, sorted + unsorted, start - unsorted);
        return true;
    }

private:
    // Good until the next call, by when it has been dealt.
    std::span<const double> setAside(std::span<const double> numbers) {
        if (numbers.size() > room) {
            room = numbers.size() + numbers.size() / 4;
            aside.reset();
            aside = std::make_unique_for_overwrite<double[]>(room);
        }
        return {aside.get(), std::ranges::copy(numbers, aside.get()).out};
    }

    std::unique_ptr<double[]> aside;
    size_t room = 0;
};

// `below` numbers, which the ranks count too, have been left out.
void selectAbove(size_t below, std::span<const double> numbers, std::span<const size_t> ranks,
                 double* found) {
    if (numbers.size() <= kMostByInsertion) {
        double sorted[kMostByInsertion];
        insertAll(numbers.data(), sorted, numbers.size());
        std::ranges::transform(ranks, found, [&](size_t rank) { return sorted[rank - below]; });
        return;
    }
    const Buckets buckets(numbers,
                          std::min(static_cast<int>(std::bit_width(numbers.size())), kMostCountingBits));
    std::vector<uint32_t> cursors = buckets.sizes(numbers);

    // Only the buckets that hold a rank are dealt.
    struct Wanted {
        size_t below, start, size, firstRank, ranks;
    };
    constexpr uint32_t kUnwanted = UINT32_MAX;
    std::vector<Wanted> wanted;
    uint32_t kept = 0;
    size_t nextRank = 0;
    for (uint32_t& cursor : cursors) {
        const uint32_t size = cursor;
        const size_t firstRank = nextRank;
        while (nextRank < ranks.size() && ranks[nextRank] < below + size)
            ++nextRank;
        cursor = nextRank > firstRank ? kept : kUnwanted;
        if (nextRank > firstRank) {
            wanted.push_back({below, kept, size, firstRank, nextRank - firstRank});
            kept += size;
        }
        below += size;
    }
    const auto dealt = std::make_unique_for_overwrite<double[]>(kept);
    for (const double number : numbers)
        if (uint32_t& cursor = cursors[buckets.of(number)]; cursor != kUnwanted)
            dealt[cursor++] = number;

    for (const Wanted& bucket : wanted) {
        if (buckets.isFinal())
            std::fill_n(found + bucket.firstRank, bucket.ranks, dealt[bucket.start]);
        else
            selectAbove(bucket.below, {dealt.get() + bucket.start, bucket.size},
                        ranks.subspan(bucket.firstRank, bucket.ranks), found + bucket.firstRank);
    }
}

} // namespace

bool sortNumbers(std::span<const double> numbers, std::span<double> sorted) {
    if (numbers.size() > kMostByInsertion)
        return Sorter().sort(numbers, sorted.data());
    insertAll(numbers.data(), sorted.data(), numbers.size());
    return true;
}

// One dealing leaves buckets that are short, unless the numbers crowd, and comparing settles the rest.
bool orderPositions(std::span<const double> numbers, double* positions) {
    using Entry = std::pair<int64_t, uint32_t>;
    const Buckets buckets(
        numbers, std::min<int>(static_cast<int>(std::bit_width(numbers.size())) + 2, kMostCountingBits + 3));
    std::vector<uint32_t> ends = buckets.sizes(numbers);
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
    std::vector<Entry> entries(numbers.size());
    for (uint32_t i = 0; i < numbers.size(); ++i)
        entries[ends[buckets.of(numbers[i])]++] = {keyOf(numbers[i]), i};
    for (size_t bucket = 0; bucket < ends.size() && !buckets.isFinal(); ++bucket) {
        if (isInterrupted())
            return false;
        std::sort(entries.begin() + (bucket > 0 ? ends[bucket - 1] : 0), entries.begin() + ends[bucket]);
    }
    std::ranges::transform(entries, positions, &Entry::second);
    return true;
}

void selectNumbers(std::span<const double> numbers, std::span<const size_t> ranks, double* found) {
    selectAbove(0, numbers, ranks, found);
}

} // namespace ash
