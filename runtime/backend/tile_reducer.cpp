#include "runtime/backend/tile_reducer.h"

#include <array>

namespace pyre {

namespace {

using ir::Bracket;
using ir::Measure;

constexpr uint64_t kNumbersInTile = uint64_t{1} << 17;
constexpr uint64_t kLeastTile = 128;

// If no more than one sample in so many reaches a bracket, visiting those beats whole passes over the tile.
constexpr uint64_t kSparse = 12;

using Marks = std::array<uint64_t, kTallyTile / 64>;

// Without a branch that depends on where the marks are, since no predictor knows that.
template <typename Visit>
void forEachMark(Marks marks, uint64_t marked, const Visit& visit) {
    uint32_t words = 0;
    for (size_t word = 0; word < marks.size(); ++word)
        words |= uint32_t{marks[word] != 0} << word;
    for (; marked > 0; --marked) {
        const int word = std::countr_zero(words);
        visit(word * 64 + std::countr_zero(marks[word]));
        marks[word] &= marks[word] - 1;
        words ^= uint32_t{marks[word] == 0} << word;
    }
}

// A few samples of a tile. Adding +0 changes nothing, so a sum over them needs only the branches of the tree
// that lead to them.
class FewSamples {
public:
    FewSamples(uint64_t count, uint64_t lanes)
        : laneBits(std::countr_zero(lanes)), spanBits(std::countr_zero(count) - laneBits) {}

    // Keys order the samples by group, and then by index. Two neighbours meet the sooner, the more leading
    // bits their keys share.
    void assign(const Marks& marks, uint64_t marked) {
        const unsigned laneMask = (1U << laneBits) - 1, span = 1U << spanBits;
        size_t count = 0, depth = 0, joined = 0;
        forEachMark(marks, marked, [&](unsigned index) {
            keys[count++] = static_cast<uint16_t>((index & laneMask) << spanBits | index >> laneBits);
        });
        if (laneBits > 0)
            std::sort(keys.begin(), keys.begin() + count);
        for (size_t i = 0; i < count; ++i) {
            indices[i] = static_cast<uint16_t>((keys[i] & (span - 1)) << laneBits | keys[i] >> spanBits);
            stack[depth++] = static_cast<uint16_t>(i);
            const unsigned next = i + 1 < count ? std::min(distanceOf(i, i + 1), span) : span;
            for (; depth > 1 && distanceOf(stack[depth - 2], i) < next; --depth)
                joins[joined++] = {stack[depth - 2], stack[depth - 1]};
        }
        size = count;
        roots = depth;
    }

    // Sums the term of each sample, and leaves the lanes without a sample alone.
    template <typename Term, typename Store>
    void sum(const Term& termAt, const Store& store) const {
        std::array<decltype(termAt(0)), kMost> terms;
        for (size_t i = 0; i < size; ++i)
            terms[i] = termAt(indices[i]);
        for (size_t i = 0; i < size - roots; ++i)
            terms[joins[i][0]] += terms[joins[i][1]];
        for (size_t i = 0; i < roots; ++i)
            store(keys[stack[i]] >> spanBits, terms[stack[i]]);
    }

private:
    static constexpr size_t kMost = kTallyTile / kSparse;

    unsigned distanceOf(size_t a, size_t b) const { return keys[a] ^ keys[b]; }

    int laneBits, spanBits;
    size_t size = 0, roots = 0;
    std::array<uint16_t, kMost> keys, indices, stack;
    std::array<std::array<uint16_t, 2>, kMost> joins;
};

// So many measures are summed at once.
struct Terms {
    std::array<double, 4> numbers;

    double operator[](size_t i) const { return numbers[i]; }
    void operator+=(const Terms& more) {
        for (size_t i = 0; i < numbers.size(); ++i)
            numbers[i] += more[i];
    }
};

// Or zeros, without a branch.
Terms termsIf(bool condition, Terms terms) {
    for (double& number : terms.numbers)
        number = std::bit_cast<double>(std::bit_cast<uint64_t>(number) & -uint64_t{condition});
    return terms;
}

class TileReducer {
public:
    TileReducer(const ir::Reduction& reduction, const TileKernels& kernels, uint64_t first, uint64_t count,
                Columns rows)
        : reduction(reduction), kernels(kernels), count(count), lanes(std::min(count, reduction.groups)),
          rows(rows), node{first}, few(count, lanes) {}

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
    void sumDensely(const Measure& measure) {
        kernels.sum(measure, rows[measure.gate], rows[measure.column], count, lanes, next);
        next += lanes;
    }

    // The samples that reach one bracket serve for higher ones of the same column.
    void reduce(const Bracket& bracket) {
        const double* own = rows[bracket.column];
        if (!reached || reached->column != bracket.column || reached->low > bracket.low) {
            const ir::Interval reaching{bracket.low, std::numeric_limits<double>::infinity()};
            const uint64_t marked = kernels.mark(own, count, reaching, marks.data());
            reached = marked * kSparse <= count ? &bracket : nullptr;
            if (reached)
                few.assign(marks, marked);
        }
        if (reached)
            return reduceFew(bracket);
        reduction.forMeasuresOf(bracket, [&](const Measure& measure) { sumDensely(measure); });
        const uint64_t inside = kernels.mark(own, count, bracket.at(Bracket::Inside), marks.data());
        forEachMark(marks, inside, [&](uint64_t index) { keep(bracket, index); });
    }

    void reduceFew(const Bracket& bracket) {
        const double* own = rows[bracket.column];
        const double low = bracket.low, high = bracket.high, origin = bracket.origin();
        bool hasTies = false;
        few.sum(
            [&](uint64_t index) {
                const double x = own[index];
                if (ir::Interval{low, high}.holds(x)) [[unlikely]] {
                    const auto place = x == high  ? Bracket::AtHigh
                                       : x == low ? Bracket::AtLow
                                                  : Bracket::Inside;
                    next[place * lanes + (index & (lanes - 1))] += 1;
                    hasTies |= place != Bracket::Inside;
                    if (place == Bracket::Inside)
                        keep(bracket, index);
                }
                return termsIf(x > high, {1, x + 0.0, (x - origin) * (x - origin), 0});
            },
            [&](uint64_t lane, const Terms& sums) {
                for (uint64_t i = 0; i < 3; ++i)
                    next[(Bracket::Above + i) * lanes + lane] = sums[i];
            });
        next += Bracket::kRows * lanes;
        if (bracket.hasRows == 0)
            return;
        for (const Bracket::Place place : Bracket::kPlacesWithRows) {
            if (place == Bracket::Above || hasTies)
                sumFewRows(own, bracket.at(place));
            next += reduction.columns * lanes;
        }
    }

    void sumFewRows(const double* gates, ir::Interval within) const {
        for (uint64_t first = 0; first < reduction.columns; first += 4) {
            const uint64_t width = std::min<uint64_t>(reduction.columns - first, 4);
            const auto at = [&](uint64_t i, uint64_t index) {
                return rows[first + std::min(i, width - 1)][index] + 0.0;
            };
            few.sum(
                [&](uint64_t index) {
                    return termsIf(within.holds(gates[index]),
                                   {at(0, index), at(1, index), at(2, index), at(3, index)});
                },
                [&](uint64_t lane, const Terms& sums) {
                    for (uint64_t i = 0; i < width; ++i)
                        next[(first + i) * lanes + lane] = sums[i];
                });
        }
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
    Marks marks{};
    FewSamples few;
    const Bracket* reached = nullptr; // by those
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
