// Blocks of rows that stay in the cache are folded into a triangle, one after another. Each task has a
// triangle of its own, and those are folded likewise. The cuts follow from the shape alone, so the bits do
// too.
#include "stdlib/solving/qr.h"

#include "base/workers.h"
#include "stdlib/numbers/eight.h"
#include "vm/builtin_call.h"
#include "vm/vector_width.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ash {

namespace {

constexpr size_t kBlockRows = 128;
constexpr size_t kStride = kBlockRows + Eight::kLanes; // so that columns do not share cache sets
constexpr size_t kLeastRowsInTask = 4096;
constexpr size_t kMostTasks = 64;

// A column is dependent if a change of this share in it and the earlier ones would make it so.
constexpr double kDependence = 0x1p-44;

// `count` is a multiple of 16.
double dotOf(const double* xs, const double* ys, size_t count) {
    Eight even;
    Eight odd;
    for (size_t i = 0; i < count; i += 2 * Eight::kLanes) {
        even = even + Eight::at(xs + i) * Eight::at(ys + i);
        odd = odd + Eight::at(xs + i + Eight::kLanes) * Eight::at(ys + i + Eight::kLanes);
    }
    return (even + odd).total();
}

// Reflects the block's rows into the triangle above them.
void fold(double* triangle, size_t size, double* block, size_t rows) {
    const size_t count = rows + -rows % (2 * Eight::kLanes);
    for (size_t j = 0; j < size; ++j)
        std::fill(block + j * kStride + rows, block + j * kStride + count, 0.0);
    withWidestVectors([=] {
        for (size_t j = 0; j < size; ++j) {
            const double* const v = block + j * kStride;
            double* const top = triangle + j * size;
            const double below = dotOf(v, v, count);
            if (below < 0x1p-900)
                continue;
            const double length = -std::copysign(std::sqrt(top[j] * top[j] + below), top[j]);
            const double lead = top[j] - length;
            const double factor = 1 / (length * lead);
            top[j] = length;
            for (size_t k = j + 1; k < size; ++k) {
                double* const column = block + k * kStride;
                const double weight = (lead * top[k] + dotOf(v, column, count)) * factor;
                top[k] += weight * lead;
                for (size_t i = 0; i < count; i += Eight::kLanes)
                    (Eight::at(column + i) + Eight::at(v + i) * weight).storeAt(column + i);
            }
        }
    });
}

// The bits of the largest magnitude. Whatever is no number is a NaN, and so above infinity.
int64_t largestBits(const double* xs, size_t count) {
    int64_t largest = 0;
    withWidestVectors([&] {
        int64_t found = 0;
        for (size_t i = 0; i < count; ++i)
            found = std::max(found, std::bit_cast<int64_t>(xs[i]) & INT64_MAX);
        largest = found;
    });
    return largest;
}

struct Part {
    std::vector<double> block;
    std::vector<double> triangle;
    std::vector<int64_t> largest;
};

} // namespace

std::optional<Triangle> triangularFactor(size_t rows, size_t columns, const RowReader& read) {
    const size_t tasks = std::clamp<size_t>(rows / std::max(kLeastRowsInTask, 8 * columns), 1, kMostTasks);
    const size_t blocks = (rows + kBlockRows - 1) / kBlockRows;
    std::vector<Part> parts(tasks, {std::vector<double>(columns * kStride),
                                    std::vector<double>(columns * columns), std::vector<int64_t>(columns)});
    const auto forEachBlock = [&](const auto& visit) {
        base::forEachTask(tasks, [&](size_t task) {
            for (size_t block = blocks * task / tasks;
                 block < blocks * (task + 1) / tasks && !isInterrupted(); ++block) {
                const size_t count = std::min(kBlockRows, rows - block * kBlockRows);
                read(block * kBlockRows, count, parts[task].block.data(), kStride);
                visit(parts[task], count);
            }
        });
        throwIfInterrupted();
    };

    forEachBlock([&](Part& part, size_t count) {
        for (size_t j = 0; j < columns; ++j)
            part.largest[j] = std::max(part.largest[j], largestBits(&part.block[j * kStride], count));
    });
    Triangle result{columns, {}, {}};
    std::vector<double> scales;
    for (size_t j = 0; j < columns; ++j) {
        int64_t bits = 0;
        for (const Part& part : parts)
            bits = std::max(bits, part.largest[j]);
        const auto largest = std::bit_cast<double>(bits);
        if (!std::isfinite(largest))
            return std::nullopt;
        result.exponents.push_back(largest > 0 ? std::clamp(std::ilogb(largest), -1022, 1022) : 0);
        scales.push_back(std::ldexp(1.0, -result.exponents.back()));
    }
    forEachBlock([&](Part& part, size_t count) {
        for (size_t j = 0; j < columns; ++j)
            for (double& x : std::span(part.block).subspan(j * kStride, count))
                x *= scales[j];
        fold(part.triangle.data(), columns, part.block.data(), count);
    });

    Part& whole = parts[0];
    for (const Part& other : std::span(parts).subspan(1)) {
        for (size_t first = 0; first < columns; first += kBlockRows) {
            throwIfInterrupted();
            const size_t count = std::min(kBlockRows, columns - first);
            for (size_t i = 0; i < count; ++i)
                for (size_t j = 0; j < columns; ++j)
                    whole.block[j * kStride + i] = other.triangle[(first + i) * columns + j];
            fold(whole.triangle.data(), columns, whole.block.data(), count);
        }
    }
    result.elements = std::move(whole.triangle);
    return result;
}

std::vector<double> weightsFor(const Triangle& r, size_t column) {
    std::vector<double> weights(column);
    for (size_t i = column; i-- > 0;) {
        double rest = r.at(i, column);
        for (size_t j = i + 1; j < column; ++j)
            rest -= r.at(i, j) * weights[j];
        weights[i] = rest / r.at(i, i);
    }
    return weights;
}

// What is left of a column is judged beside all that went into cancelling it, and not only beside its own
// length.
size_t firstDependent(const Triangle& r, size_t columns) {
    std::vector<double> lengths;
    for (size_t j = 0; j < columns; ++j) {
        throwIfInterrupted();
        double square = 0;
        for (size_t i = 0; i <= j; ++i)
            square += r.at(i, j) * r.at(i, j);
        double involved = lengths.emplace_back(std::sqrt(square));
        const std::vector<double> weights = weightsFor(r, j);
        for (size_t i = 0; i < j; ++i)
            involved += std::fabs(weights[i]) * lengths[i];
        if (!(std::fabs(r.at(j, j)) > kDependence * involved))
            return j;
    }
    return columns;
}

} // namespace ash
