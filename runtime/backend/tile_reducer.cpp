#include "runtime/backend/tile_reducer.h"

#include <array>

namespace pyre {

namespace {

using ir::Bracket;
using ir::Measure;

constexpr uint64_t kNumbersInTile = uint64_t{1} << 16;
constexpr uint64_t kLeastTile = 128;

// If no more than one sample in so many reaches a bracket, visiting those beats whole passes over the tile.
constexpr uint64_t kSparse = 12;

// Some samples of a tile. Adding +0 changes nothing, so their sum needs only the branches of the tree that
// lead to them.
class SparseSum {
public:
    // Keys order the samples by group, and then by index.
    SparseSum(uint64_t count, uint64_t lanes)
        : laneBits(std::countr_zero(lanes)), spanBits(std::countr_zero(count) - laneBits) {}

    void add(uint64_t index) {
        keys[size++] =
            static_cast<uint16_t>((index & ((1U << laneBits) - 1)) << spanBits | index >> laneBits);
    }

    bool empty() const { return size == 0; }

    // After the last add(). Two neighbours meet the sooner, the more leading bits their keys share.
    void plan() {
        if (laneBits > 0)
            std::sort(keys.begin(), keys.begin() + size);
        const auto joinBelow = [&](unsigned distance) {
            for (; roots > 1 && distanceOf(stack[roots - 2], stack[roots - 1]) < distance; --roots)
                joins[joinCount++] = {stack[roots - 2], stack[roots - 1]};
        };
        const unsigned span = 1U << spanBits;
        for (size_t i = 0; i < size; ++i) {
            if (i > 0)
                joinBelow(std::min(distanceOf(i - 1, i), span));
            stack[roots++] = static_cast<uint8_t>(i);
            indices[i] = static_cast<uint16_t>((keys[i] & (span - 1)) << laneBits | keys[i] >> spanBits);
        }
        joinBelow(span);
    }

    // Leaves the lanes without a sample alone.
    void sum(const Measure& measure, const double* column, double* lanes) const {
        std::array<double, kMost> terms;
        for (size_t i = 0; i < size; ++i)
            terms[i] = measure.termFor(column[indices[i]]);
        for (size_t i = 0; i < joinCount; ++i)
            terms[joins[i][0]] += terms[joins[i][1]];
        for (size_t i = 0; i < roots; ++i)
            lanes[keys[stack[i]] >> spanBits] = terms[stack[i]];
    }

private:
    static constexpr size_t kMost = kTallyTile / kSparse;

    unsigned distanceOf(size_t a, size_t b) const { return keys[a] ^ keys[b]; }

    int laneBits, spanBits;
    size_t size = 0, roots = 0, joinCount = 0;
    std::array<uint16_t, kMost> keys, indices;
    std::array<uint8_t, kMost> stack;
    std::array<std::array<uint8_t, 2>, kMost> joins;
};

class TileReducer {
public:
    TileReducer(const ir::Reduction& reduction, const TileKernels& kernels, uint64_t first, uint64_t count,
                Columns rows)
        : reduction(reduction), kernels(kernels), count(count), lanes(std::min(count, reduction.groups)),
          rows(rows), node{first} {}

    TreeNode run() {
        node.tallies.reserve(reduction.columns);
        node.sums.resize(reduction.measures() * lanes);
        next = node.sums.data();
        for (uint64_t column = 0; column < reduction.columns; ++column)
            node.tallies.push_back(kernels.tally(rows[column], count, reduction.threshold));
        reduction.forColumnMeasures([&](const Measure& measure) { sumDensely(measure); });
        for (const Bracket& bracket : reduction.brackets)
            reduce(bracket);
        if (reduction.bins() > 0)
            findCells();
        node.compact(reduction);
        return std::move(node);
    }

private:
    template <typename Visit>
    void forEachMark(const Visit& visit) const {
        for (uint64_t word = 0; word * 64 < count; ++word)
            for (uint64_t bits = marks[word]; bits != 0; bits &= bits - 1)
                visit(word * 64 + std::countr_zero(bits));
    }

    void sumDensely(const Measure& measure) {
        kernels.sum(measure, rows[measure.gate], rows[measure.column], count, lanes, next);
        next += lanes;
    }

    void reduce(const Bracket& bracket) {
        const double* own = rows[bracket.column];
        const ir::Interval reaching{bracket.low, std::numeric_limits<double>::infinity()};
        if (kernels.mark(own, count, reaching, marks.data()) * kSparse <= count)
            return reduceMarked(bracket);
        reduction.forMeasuresOf(bracket, [&](const Measure& measure) { sumDensely(measure); });
        kernels.mark(own, count, bracket.at(Bracket::Inside), marks.data());
        forEachMark([&](uint64_t index) { keep(bracket, index); });
    }

    void reduceMarked(const Bracket& bracket) {
        const double* own = rows[bracket.column];
        SparseSum atLow(count, lanes), atHigh(count, lanes), above(count, lanes);
        forEachMark([&](uint64_t index) {
            const double x = own[index];
            const Bracket::Place place = x > bracket.high    ? Bracket::Above
                                         : x == bracket.high ? Bracket::AtHigh
                                         : x > bracket.low   ? Bracket::Inside
                                                             : Bracket::AtLow;
            next[place * lanes + (index & (lanes - 1))] += 1;
            if (place == Bracket::Inside)
                keep(bracket, index);
            else
                (place == Bracket::Above ? above : place == Bracket::AtHigh ? atHigh : atLow).add(index);
        });
        const Measure sum{Measure::Sum, 0, {}, 0}, squares{Measure::Squares, 0, {}, 0, bracket.origin()};
        above.plan();
        above.sum(sum, own, next + Bracket::kSum * lanes);
        above.sum(squares, own, next + Bracket::kSquares * lanes);
        next += Bracket::kRows * lanes;
        if (bracket.hasRows == 0)
            return;
        atLow.plan();
        atHigh.plan();
        for (const SparseSum* some : {&atLow, &atHigh, &above})
            for (uint64_t column = 0; column < reduction.columns; ++column, next += lanes)
                if (!some->empty())
                    some->sum(sum, rows[column], next);
    }

    void keep(const Bracket& bracket, uint64_t index) {
        const uint64_t sample = node.first + index;
        if (ir::hashOfSample(sample) > bracket.mostHash || node.kept.size() > reduction.mostKept)
            return;
        node.kept.push_back(
            ir::keptHeader(&bracket - reduction.brackets.data(), sample & (reduction.groups - 1)));
        const uint64_t from = bracket.hasRows != 0 ? 0 : bracket.column;
        for (uint64_t i = 0; i + 1 < bracket.keptWords(reduction.columns); ++i)
            node.kept.push_back(std::bit_cast<uint64_t>(rows[from + i][index]));
    }

    // The edges decide. Arithmetic only guesses, and is nearly always right if they are even.
    void findCells() {
        const std::span<const double> edges = reduction.edges;
        const uint64_t bins = reduction.bins();
        const ir::Interval all{edges.front(), edges.back()};
        const double binsPerUnit = static_cast<double>(bins) / (all.to - all.from);
        node.cells.reserve(count * reduction.columns);
        for (uint64_t column = 0; column < reduction.columns; ++column) {
            for (const double x : std::span(rows[column], count)) {
                if (!all.holds(x))
                    continue;
                const double guess = (x - all.from) * binsPerUnit;
                int64_t bin = guess < static_cast<double>(bins) ? static_cast<int64_t>(guess) : 0;
                if (x < edges[bin] || x >= edges[bin + 1])
                    bin = std::upper_bound(edges.begin(), edges.end() - 1, x) - edges.begin() - 1;
                node.cells.push_back(static_cast<uint32_t>(column * bins + bin));
            }
        }
    }

    const ir::Reduction& reduction;
    const TileKernels& kernels;
    const uint64_t count, lanes;
    const Columns rows;
    TreeNode node;
    double* next = nullptr; // the lanes of the next measure
    std::array<uint64_t, kTallyTile / 64> marks{};
};

} // namespace

constinit const TileKernels kPlainTileKernels{
    [](const double* outcomes, uint64_t count, double threshold) {
        return tallyTile(outcomes, count, threshold);
    },
    [](const double* numbers, uint64_t count, ir::Interval within, uint64_t* marks) {
        return markTile(numbers, count, within, marks);
    },
    [](const Measure& measure, const double* gates, const double* numbers, uint64_t count, uint64_t lanes,
       double* sums) { sumTile(measure, gates, numbers, count, lanes, sums); }};

uint64_t samplesInTile(uint64_t columns) {
    return std::clamp(std::bit_floor(kNumbersInTile / columns), kLeastTile, kTallyTile);
}

TreeNode reduceTile(const ir::Reduction& reduction, const TileKernels& kernels, uint64_t first,
                    uint64_t count, Columns rows) {
    return TileReducer(reduction, kernels, first, count, rows).run();
}

} // namespace pyre
