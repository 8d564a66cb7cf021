// At each node of the tree, a pair of columns adds the product of their gaps: the right child's mean less the
// left's. A gap belongs to one column, so all are found first. What is left for the pairs has no division,
// and is done for many at once.
#include "stdlib/numbers/covariance_matrix.h"

#include "stdlib/numbers/conditioning.h"
#include "vm/process.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace ash {

namespace {

constexpr size_t kBand = 8; // columns: a cache line of each row
constexpr size_t kUnrolled = 32;
constexpr size_t kChunkRows = 256;

// A number for each column of a band. A node's gaps stand at the first row of its right child.
using Lanes = std::array<double, kBand>;
using Tile = std::array<Lanes, kBand>;

size_t leftChildOf(size_t count) {
    return std::bit_floor(count - 1);
}

// Of a node of `count` rows. Makes its left child's sums its own, and gives its gaps.
Lanes joinSums(Lanes& sums, const Lanes& right, size_t count) {
    const size_t left = leftChildOf(count);
    Lanes gaps;
    for (size_t j = 0; j < kBand; ++j) {
        gaps[j] = right[j] / static_cast<double>(count - left) - sums[j] / static_cast<double>(left);
        sums[j] += right[j];
    }
    return gaps;
}

void joinSpreads(Tile& spreads, const Tile& right, const Lanes& gapsX, const Lanes& gapsY, size_t count) {
    const size_t left = leftChildOf(count);
    const double weight =
        (static_cast<double>(left) * static_cast<double>(count - left)) / static_cast<double>(count);
    for (size_t i = 0; i < kBand; ++i)
        for (size_t j = 0; j < kBand; ++j)
            spreads[i][j] = (spreads[i][j] + right[i][j]) + (gapsX[i] * gapsY[j]) * weight;
}

// Turns the rows into gaps, and gives their sums.
Lanes findGaps(Lanes* rows, size_t count) {
    if (count == 1)
        return rows[0];
    const size_t left = leftChildOf(count);
    Lanes sums = findGaps(rows, left);
    rows[left] = joinSums(sums, findGaps(rows + left, count - left), count);
    return sums;
}

template <size_t kSpan>
[[gnu::always_inline]] inline double wholeSpread(const Lanes* xs, size_t i, const Lanes* ys, size_t j) {
    constexpr size_t kHalf = kSpan / 2;
    if constexpr (kSpan == 1)
        return 0;
    else
        return (wholeSpread<kHalf>(xs, i, ys, j) + wholeSpread<kHalf>(xs + kHalf, i, ys + kHalf, j)) +
               (xs[kHalf][i] * ys[kHalf][j]) * (kSpan / 4.0);
}

[[gnu::always_inline]] inline Tile wholeSpreads(const Lanes* xs, const Lanes* ys) {
    Tile tile;
    for (size_t i = 0; i < kBand; ++i)
        for (size_t j = 0; j < kBand; ++j)
            tile[i][j] = wholeSpread<kUnrolled>(xs, i, ys, j);
    return tile;
}

#if defined(__x86_64__)
[[gnu::target("avx")]] Tile wholeSpreadsWithAvx(const Lanes* xs, const Lanes* ys) {
    return wholeSpreads(xs, ys);
}
#endif

Tile spreadsOf(const Lanes* xs, const Lanes* ys, size_t count) {
    if (count == 1)
        return {};
#if defined(__x86_64__)
    if (count == kUnrolled && __builtin_cpu_supports("avx"))
        return wholeSpreadsWithAvx(xs, ys);
#endif
    if (count == kUnrolled)
        return wholeSpreads(xs, ys);
    const size_t left = leftChildOf(count);
    Tile tile = spreadsOf(xs, ys, left);
    joinSpreads(tile, spreadsOf(xs + left, ys + left, count - left), xs[left], ys[left], count);
    return tile;
}

bool isInterrupted() {
    return interruptRequested.load(std::memory_order_relaxed);
}

// By column, for the few that need one.
using Conditionings = std::vector<std::pair<size_t, Conditioning>>;

// For all the columns.
struct Node {
    std::vector<Lanes> sums;   // by band
    std::vector<Tile> spreads; // by pair of bands, as a lower triangle
};

// Takes the table in chunks of rows that stay in the cache. They are longer for a wide table, whose nodes are
// large.
class TableFold {
public:
    TableFold(const Operand& table, const Conditionings& conditionings)
        : table(table), conditionings(conditionings), bands((table.columns + kBand - 1) / kBand),
          chunkRows(std::min(table.rows, std::max(kChunkRows, table.columns))), chunk(bands * chunkRows) {}

    // Worthless after Ctrl-C.
    Node nodeOf(size_t first, size_t count) {
        if (count <= chunkRows)
            return nodeOfChunk(first, count);
        const size_t left = leftChildOf(count);
        Node node = nodeOf(first, left);
        const Node right = isInterrupted() ? Node{} : nodeOf(first + left, count - left);
        std::vector<Lanes> gaps;
        for (size_t band = 0, pair = 0; band < bands && !isInterrupted(); ++band) {
            gaps.push_back(joinSums(node.sums[band], right.sums[band], count));
            for (size_t other = 0; other <= band; ++other, ++pair)
                joinSpreads(node.spreads[pair], right.spreads[pair], gaps[band], gaps[other], count);
        }
        return node;
    }

private:
    Lanes* rowsOf(size_t band) { return &chunk[band * chunkRows]; }

    Node nodeOfChunk(size_t first, size_t count) {
        for (size_t row = 0; row < count; ++row) {
            const double* numbers = table.row(first + row);
            for (size_t band = 0; band + 1 < bands; ++band)
                std::memcpy(rowsOf(band) + row, numbers + band * kBand, sizeof(Lanes));
            Lanes& last = rowsOf(bands - 1)[row] = {};
            std::copy(numbers + (bands - 1) * kBand, numbers + table.columns, last.begin());
            for (const auto& [column, conditioned] : conditionings)
                rowsOf(column / kBand)[row][column % kBand] = conditioned(numbers[column]);
        }
        Node node;
        node.spreads.reserve(bands * (bands + 1) / 2);
        for (size_t band = 0; band < bands && !isInterrupted(); ++band) {
            node.sums.push_back(findGaps(rowsOf(band), count));
            for (size_t other = 0; other <= band; ++other)
                node.spreads.push_back(spreadsOf(rowsOf(band), rowsOf(other), count));
        }
        return node;
    }

    const Operand& table;
    const Conditionings& conditionings;
    size_t bands;
    size_t chunkRows;
    std::vector<Lanes> chunk; // band after band
};

bool fillConditioned(const Operand& table, const Conditionings& conditionings, const Operand& result) {
    const Node root = TableFold(table, conditionings).nodeOf(0, table.rows);
    if (isInterrupted())
        return false;
    std::vector<int> exponents(table.columns);
    for (const auto& [column, conditioning] : conditionings)
        exponents[column] = conditioning.exponent;
    for (size_t i = 0; i < table.columns; ++i) {
        const size_t band = i / kBand;
        const Tile* tiles = &root.spreads[band * (band + 1) / 2];
        for (size_t j = 0; j <= i; ++j) {
            const double covariance =
                tiles[j / kBand][i % kBand][j % kBand] / static_cast<double>(table.rows - 1);
            const int exponent = exponents[i] + exponents[j];
            result.row(i)[j] = result.row(j)[i] =
                exponent == 0 ? covariance : std::ldexp(covariance, exponent);
        }
    }
    return true;
}

} // namespace

bool fillCovariances(const Operand& table, const Operand& result) {
    if (!fillConditioned(table, {}, result))
        return false;
    Conditionings conditionings;
    std::vector<double> column;
    for (size_t j = 0; j < table.columns; ++j) {
        size_t near = 1;
        while (near < table.rows && isNear(table.row(near)[j], table.row(0)[j]))
            ++near;
        if (near < table.rows && isInSafeRange(result.row(j)[j]))
            continue;
        column.resize(table.rows);
        for (size_t i = 0; i < table.rows; ++i)
            column[i] = table.row(i)[j];
        if (const Conditioning needed = Conditioning::of(column); needed.origin != 0 || needed.exponent != 0)
            conditionings.emplace_back(j, needed);
    }
    return conditionings.empty() || fillConditioned(table, conditionings, result);
}

} // namespace ash
