// At each node of the tree, a pair of columns adds the product of their gaps: the right child's mean less the
// left's. A gap belongs to one column, so all are found first. What is left for the pairs has no division,
// and is done for many at once.
#include "stdlib/numbers/covariance_matrix.h"

#include "base/workers.h"
#include "stdlib/numbers/conditioning.h"
#include "stdlib/numbers/eight.h"
#include "vm/process.h"
#include "vm/vector_width.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <new>

namespace ash {

namespace {

constexpr size_t kBand = 8; // columns: a cache line of each row
constexpr size_t kUnrolled = 32;
constexpr size_t kChunkRows = 256;
constexpr size_t kMostTasks = 32;
constexpr size_t kRowsAhead = 8; // each row lies by itself in memory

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
        ((Eight::at(spreads[i].data()) + Eight::at(right[i].data())) +
         (Eight::at(gapsY.data()) * gapsX[i]) * weight)
            .storeAt(spreads[i].data());
}

// As findGaps. Dividing by a power of two is multiplying by its reciprocal.
template <size_t kSpan>
[[gnu::always_inline]] inline Eight wholeGaps(Lanes* rows) {
    if constexpr (kSpan == 1) {
        return Eight::at(rows[0].data());
    } else {
        const Eight left = wholeGaps<kSpan / 2>(rows);
        const Eight right = wholeGaps<kSpan / 2>(rows + kSpan / 2);
        (right * (2.0 / kSpan) - left * (2.0 / kSpan)).storeAt(rows[kSpan / 2].data());
        return left + right;
    }
}

// Turns the rows into gaps, and gives their sums.
Lanes findGaps(Lanes* rows, size_t count) {
    Lanes sums = rows[0];
    if (count == kUnrolled)
        withWidestVectors([&] { wholeGaps<kUnrolled>(rows).storeAt(sums.data()); });
    if (count == 1 || count == kUnrolled)
        return sums;
    const size_t left = leftChildOf(count);
    sums = findGaps(rows, left);
    rows[left] = joinSums(sums, findGaps(rows + left, count - left), count);
    return sums;
}

template <size_t kSpan>
[[gnu::always_inline]] inline Eight wholeSpread(const Lanes* xs, size_t i, const Lanes* ys) {
    constexpr size_t kHalf = kSpan / 2;
    const Eight own = (Eight::at(ys[kHalf].data()) * xs[kHalf][i]) * (kSpan / 4.0);
    if constexpr (kSpan == 2)
        return own;
    else
        return (wholeSpread<kHalf>(xs, i, ys) + wholeSpread<kHalf>(xs + kHalf, i, ys + kHalf)) + own;
}

Tile spreadsOf(const Lanes* xs, const Lanes* ys, size_t count) {
    if (count == 1)
        return {};
    Tile tile;
    if (count == kUnrolled) {
        // The leaves' spreads are 0, which only turns a total of -0 into 0, and is added once for all.
        withWidestVectors([&] {
            for (size_t i = 0; i < kBand; ++i)
                (wholeSpread<kUnrolled>(xs, i, ys) + Eight{}).storeAt(tile[i].data());
        });
        return tile;
    }
    const size_t left = leftChildOf(count);
    tile = spreadsOf(xs, ys, left);
    const Tile right = spreadsOf(xs + left, ys + left, count - left);
    withWidestVectors([&] { joinSpreads(tile, right, xs[left], ys[left], count); });
    return tile;
}

// By column, for the few that need one.
using Conditionings = std::vector<std::pair<size_t, Conditioning>>;

// For all the columns.
struct Node {
    std::vector<Lanes> sums;   // by band
    std::vector<Tile> spreads; // by pair of bands, as a lower triangle
};

// Makes the left child of a node of `count` rows that node.
void join(Node& node, const Node& right, size_t count) {
    std::vector<Lanes> gaps;
    for (size_t band = 0, pair = 0; band < node.sums.size() && !isInterrupted(); ++band) {
        gaps.push_back(joinSums(node.sums[band], right.sums[band], count));
        for (size_t other = 0; other <= band; ++other, ++pair)
            joinSpreads(node.spreads[pair], right.spreads[pair], gaps[band], gaps[other], count);
    }
}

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
        join(node, isInterrupted() ? Node{} : nodeOf(first + left, count - left), count);
        return node;
    }

private:
    Lanes* rowsOf(size_t band) { return &chunk[band * chunkRows]; }

    Node nodeOfChunk(size_t first, size_t count) {
        for (size_t row = 0; row < count; ++row) {
            const double* numbers = table.row(first + row);
            const double* ahead = table.row(std::min(first + row + kRowsAhead, table.rows - 1));
            for (size_t band = 0; band < bands; ++band)
                __builtin_prefetch(ahead + band * kBand);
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

// Of `count` rows, from the nodes of `span` rows each that cover them.
Node joinAll(Node* parts, size_t span, size_t count) {
    if (count <= span)
        return std::move(*parts);
    const size_t left = leftChildOf(count);
    Node node = joinAll(parts, span, left);
    join(node, joinAll(parts + left / span, span, count - left), count);
    return node;
}

Node rootOf(const Operand& table, const Conditionings& conditionings) {
    const size_t span = std::bit_ceil(std::max({table.rows / kMostTasks, 8 * kChunkRows, 8 * table.columns}));
    std::vector<Node> parts((table.rows + span - 1) / span);
    std::atomic<bool> lacksMemory = false;
    base::forEachTask(parts.size(), [&](size_t task) {
        try {
            parts[task] =
                TableFold(table, conditionings).nodeOf(task * span, std::min(span, table.rows - task * span));
        } catch (const std::bad_alloc&) {
            lacksMemory = true;
        }
    });
    if (lacksMemory)
        throw std::bad_alloc();
    return joinAll(parts.data(), span, table.rows);
}

bool fillConditioned(const Operand& table, const Conditionings& conditionings, const Operand& result) {
    const Node root = rootOf(table, conditionings);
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
