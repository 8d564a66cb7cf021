// What becomes of the output rows of a kernel in Mode::Risk. Every sum follows runtime/math/tree_sum.h, so no
// split of the samples changes a bit. pyre.h describes the same to callers.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <span>

namespace pyre::ir {

constexpr uint64_t kMostColumns = uint64_t{1} << 16;
constexpr uint64_t kMostGroups = 32;
constexpr uint64_t kMostCells = uint64_t{1} << 22; // of the histograms of all columns

// The numbers from `from` to `to`, with both. A NaN at either end makes it empty.
struct Interval {
    double from, to;

    bool holds(double x) const { return (x >= from) & (x <= to); }
};

// NaN above infinity.
inline double nextAbove(double x) {
    return std::bit_cast<double>(x == 0 ? 1 : std::bit_cast<int64_t>(x) + (x > 0 ? 1 : -1));
}

// An interval of one column that a quantile is thought to lie in. Samples at its ends are only counted, so
// ties take no memory.
struct Bracket {
    // Where a sample that is not below it can lie. If the ends are equal, none is AtLow.
    enum Place { AtLow, Inside, AtHigh, Above, kPlaces };

    // Its sums begin with the count at each place. After these two, of the samples Above, come the sums of
    // each column for kPlacesWithRows, if it has rows.
    static constexpr uint64_t kSum = kPlaces, kSquares = kSum + 1, kRows = kSquares + 1;
    static constexpr Place kPlacesWithRows[] = {AtLow, AtHigh, Above};

    uint64_t column = 0;
    double low = 0, high = 0;
    uint32_t mostHash = UINT32_MAX; // a sample Inside is kept unless its hash is larger
    uint32_t hasRows = 0;

    Interval at(Place place) const {
        const double belowHigh = -nextAbove(-high);
        return place == AtLow    ? Interval{low, low < high ? low : belowHigh}
               : place == Inside ? Interval{nextAbove(low), belowHigh}
               : place == AtHigh ? Interval{high, high}
                                 : Interval{nextAbove(high), std::numeric_limits<double>::infinity()};
    }

    // Squares are of the distances from it.
    double origin() const { return high - high == 0 ? high : 0; }

    uint64_t measures(uint64_t columns) const { return kRows + (hasRows != 0 ? 3 * columns : 0); }

    // A kept sample is a header, and then its number or its row.
    uint64_t keptWords(uint64_t columns) const { return 1 + (hasRows != 0 ? columns : 1); }
};

constexpr uint64_t keptHeader(uint64_t bracket, uint64_t group) {
    return bracket << 8 | group;
}

constexpr uint32_t hashOfSample(uint64_t sample) {
    const uint64_t mixed = (sample + 1) * 0x9E3779B97F4A7C15;
    return static_cast<uint32_t>((mixed ^ mixed >> 32) * 0xD1342543DE82EF95 >> 32);
}

// One sum over the samples whose `gate` column lies `within`. The others add +0, and so does a -0.
struct Measure {
    enum Kind : uint32_t { Count, Sum, Squares };

    Kind kind;
    uint64_t gate;
    Interval within;
    uint64_t column;
    double origin = 0;

    double termFor(double x) const {
        return kind == Count ? 1 : kind == Sum ? x + 0.0 : (x - origin) * (x - origin);
    }
};

struct Reduction {
    double threshold = 0; // of each column's Tally
    uint64_t columns = 1;
    uint64_t groups = 1; // a power of two. Sample i is in group i % groups, and each has its own measures
    std::span<const double> scales{}; // none, or a factor for each column that comes before all else
    std::span<const double> edges{};  // of a histogram of each column
    std::span<const Bracket> brackets{};
    uint64_t mostKept = 0;    // in words. Samples that would keep more keep nothing
    double keptPerSample = 0; // the words that are expected

    uint64_t bins() const { return edges.empty() ? 0 : edges.size() - 1; }
    uint64_t cells() const { return bins() * columns; }

    // The measures are the sum of each column, if there are several groups, and then those of each bracket.
    uint64_t columnMeasures() const { return groups > 1 ? columns : 0; }

    uint64_t measures() const {
        uint64_t count = columnMeasures();
        for (const Bracket& bracket : brackets)
            count += bracket.measures(columns);
        return count;
    }

    template <typename Visit>
    void forColumnMeasures(const Visit& visit) const {
        constexpr double kInfinity = std::numeric_limits<double>::infinity();
        for (uint64_t column = 0; column < columnMeasures(); ++column)
            visit(Measure{Measure::Sum, column, {-kInfinity, kInfinity}, column});
    }

    template <typename Visit>
    void forMeasuresOf(const Bracket& bracket, const Visit& visit) const {
        const uint64_t own = bracket.column;
        for (const auto place : {Bracket::AtLow, Bracket::Inside, Bracket::AtHigh, Bracket::Above})
            visit(Measure{Measure::Count, own, bracket.at(place), own});
        visit(Measure{Measure::Sum, own, bracket.at(Bracket::Above), own});
        visit(Measure{Measure::Squares, own, bracket.at(Bracket::Above), own, bracket.origin()});
        for (const auto place : Bracket::kPlacesWithRows)
            for (uint64_t column = 0; bracket.hasRows != 0 && column < columns; ++column)
                visit(Measure{Measure::Sum, own, bracket.at(place), column});
    }

    template <typename Visit>
    void forEachMeasure(const Visit& visit) const {
        forColumnMeasures(visit);
        for (const Bracket& bracket : brackets)
            forMeasuresOf(bracket, visit);
    }
};

} // namespace pyre::ir
