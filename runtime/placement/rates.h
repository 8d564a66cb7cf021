// How long one target takes, learned from its calls.
//
// Each size class has a cell that follows its own samples. Between and beyond the cells, the nearest ones
// are scaled by a fitted cost: a latency, plus a price for each number moved and each unit of work. Since
// none of the three is negative, the cells also bound the time of a size that was never run. The policy
// uses those bounds to tell what it knows from what it guesses.
#pragma once

#include "runtime/operations/work.h"

#include <vector>

namespace pyre {

struct Cell {
    Work shape;          // of the latest sample
    double seconds = 0;  // for that shape
    double executed = 1; // the share of its units that were really run; chaos stops early
    uint64_t samples = 0;

    // The rest is not stored.
    uint32_t sizeClass = 0;
    uint64_t agreeing = 0; // samples since it last jumped to a new speed
    uint64_t unsaved = 0;  // samples that the profile's file lacks
    bool changed = false;
    double doubted = 0;   // the latest sample over the prediction, if it was too slow to believe
    uint64_t movedAt = 0; // when it last jumped to a new speed, counted in the target's samples

    double work() const { return shape.units() * executed; }
};

struct Estimate {
    double seconds = -1; // negative if nothing is known
    double low = 0;
    double high = 0;
    uint64_t samples = 0; // that agree, in this very size class

    bool known() const { return seconds >= 0; }
    bool trusted() const { return known() && high <= 4.5 * low; }

    // What to count on before handing the target real work.
    double cautious() const { return trusted() || !known() ? seconds : high; }

    // A guess can be far too high, and must not buy exploring or start devices for nothing.
    double modest() const { return known() ? std::min(seconds, 4 * low) : 0; }

    Estimate scaled(double factor) const { return {seconds * factor, low * factor, high * factor, samples}; }
};

class Rates {
public:
    static constexpr size_t kMostCells = 256; // for each operation
    static constexpr size_t kMostKernelCells = 24;

    Estimate estimate(const Work& work) const;

    // The fixed cost of a piece, as far as it shows.
    double latency(Op op) const { return fitted(op).latency; }

    // Whether there is more than one sample, which might have been an outlier.
    bool confirmed(Op op) const;

    // Drops a sample that cannot be true. Returns what the same call is now expected to take, or a negative
    // number if the sample was dropped or is doubted.
    double learn(const Work& work, double seconds, double executed = 1);

    const std::vector<Cell>& cells(Op op) const { return tableOf(op).cells; }
    const Cell* find(const Work& work) const;
    bool empty() const;

    // Adds a cell from elsewhere, or replaces the one of its size class.
    void put(Cell cell);
    void markSaved();

private:
    struct Cost {
        double latency = 0, perNumber = 0, perUnit = 1;
        double of(const Work& work) const {
            return latency + perNumber * work.traffic() + perUnit * work.units();
        }
    };

    struct Table {
        std::vector<Cell> cells; // by size class
        mutable Cost cost;
        mutable unsigned staleness = 0;
    };

    // Consecutive samples that were all too slow, or all too fast.
    struct Streak {
        unsigned length = 0;
        uint64_t since = 0;
        Work first;
        bool varied = false;
        double mildest = 1; // ratio to the prediction
        double shortest = 0, longest = 0;
    };

    const Table& tableOf(Op op) const { return tables[static_cast<size_t>(op)]; }
    Table& tableOf(Op op) { return tables[static_cast<size_t>(op)]; }
    const Cost& fitted(Op op) const;
    Estimate infer(const Work& work, const Cell* except) const;
    double learnNewClass(const Work& work, double seconds, double executed);
    void followChange(const Work& work, double predicted, double ratio);

    std::array<Table, kAllOps.size()> tables;
    Streak streak;
    uint64_t sampleCount = 0;
};

} // namespace pyre
