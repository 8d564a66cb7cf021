// Householder reflections make the matrix tridiagonal, and the QL iteration with Wilkinson's shift diagonal.
// Both are recorded, and then applied to the identity in narrow strips, which stay in the cache and need no
// locks. Meanwhile one thread records the next rotations.
#include "stdlib/solving/eigen.h"

#include "base/workers.h"
#include "runtime/math/functions.h"
#include "stdlib/numbers/eight.h"
#include "vm/builtin_call.h"
#include "vm/vector_width.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace ash {

namespace {

constexpr size_t kLanes = Eight::kLanes;
constexpr size_t kStripWidth = 2 * kLanes;
constexpr size_t kMostRecordedRotations = size_t{1} << 15;
constexpr size_t kSweepsTogether = 16;
constexpr size_t kRowsInBand = 96;
constexpr size_t kLeastSizeForCores = 48;
constexpr size_t kMostSweeps = 60; // for one value, which takes two as a rule

// Beside the largest element, which is scaled to 1, such a number is nothing.
constexpr double kNegligible = 0x1p-200;

// Zeros, from the start of a cache line.
class Numbers {
public:
    explicit Numbers(size_t count) : lines((count + kLanes - 1) / kLanes) {}

    double* data() { return reinterpret_cast<double*>(lines.data()); }
    double& operator[](size_t i) { return data()[i]; }

private:
    struct alignas(sizeof(Eight)) Line {
        double numbers[kLanes];
    };

    std::vector<Line> lines;
};

// The lower triangle is stored with whole square blocks on its diagonal, so no row has a ragged end.
size_t lengthOfRow(size_t i) {
    return (i / kLanes + 1) * kLanes;
}

size_t startOfRow(size_t i) {
    return lengthOfRow(i) * (i / kLanes * kLanes / 2 + i % kLanes);
}

class Solver {
public:
    explicit Solver(std::span<double* const> matrix)
        : n(matrix.size()), triangle(startOfRow(n)), factors(n), diagonal(n), beside(n),
          strips((n + kStripWidth - 1) / kStripWidth), basis((strips + strips % 2) * n * kStripWidth) {
        double largest = 0;
        for (size_t i = 0; i < n; ++i)
            for (size_t j = 0; j <= i; ++j)
                largest = std::max(largest, std::fabs(matrix[i][j]));
        exponent = largest > 0 ? std::clamp(std::ilogb(largest), -1022, 1022) : 0;
        const double scale = std::ldexp(1.0, -exponent);
        for (size_t i = 0; i < n; ++i)
            for (size_t j = 0; j < std::min(lengthOfRow(i), n); ++j)
                row(i)[j] = (j <= i ? matrix[i][j] : matrix[j][i]) * scale;
    }

    void solve(double* values, std::span<double* const> vectors) {
        tridiagonalise();
        Numbers transposed(strips * n * kStripWidth);
        whileRecording(strips, [&](size_t index) { reflect(index, &transposed[index * n * kStripWidth]); });
        for (Record full; !record.sweeps.empty();) {
            std::swap(full, record);
            whileRecording((strips + 1) / 2, [&](size_t pair) {
                using Wide = double __attribute__((vector_size(64)));
                double* const strip = &basis[2 * pair * n * kStripWidth];
                vectorWidth() == VectorWidth::Avx512 ? rotate<Wide>(full, strip)
                                                     : rotate<Eight::Half>(full, strip);
            });
        }
        if (isolated < n)
            throw Refusal{"the iteration does not converge"};

        std::vector<size_t> order(n);
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](size_t i) { return diagonal[i]; });
        for (size_t k = 0; k < n; ++k) {
            values[k] = std::ldexp(diagonal[order[k]], exponent) + 0.0;
            const std::span vector(vectors[k], n);
            for (size_t j = 0; j < n; ++j)
                vector[j] = inBasis(order[k], j);
            // Elements that differ only by rounding count as equal, so that the first of them decides.
            const double largest =
                std::fabs(std::ranges::max(vector, {}, [](double x) { return std::fabs(x); }));
            const double lead = *std::ranges::find_if(
                vector, [&](double x) { return std::fabs(x) >= largest * (1 - 0x1p-30); });
            for (double& x : vector)
                x = (lead < 0 ? -x : x) + 0.0;
        }
    }

private:
    struct Rotation {
        double cosine, sine;
    };

    // Its rotations mix the rows i and i + 1, for i from last - 1 downwards.
    struct Sweep {
        size_t last, rotations;
    };

    struct Record {
        std::vector<Rotation> rotations;
        std::vector<Sweep> sweeps;
    };

    double* row(size_t i) { return &triangle[startOfRow(i)]; }

    // From the last row up, each becomes the v of a reflection I - factor v v'. The change that this makes to
    // the rows above, -(v w' + w v'), is put off to the pass that multiplies them by the next v.
    void tridiagonalise() {
        Numbers w(n);
        Numbers product(n);
        Numbers zeros(n);
        const double* previous = zeros.data();
        for (size_t k = n; k-- > 0;) {
            throwIfInterrupted();
            double* const v = row(k);
            for (size_t j = 0; j <= k; ++j)
                v[j] -= w[j] * previous[k] + previous[j] * w[k];
            diagonal[k] = v[k];
            std::fill(v + k, v + lengthOfRow(k), 0.0);
            if (k == 0)
                break;
            const double others = std::inner_product(v, v + k - 1, v, 0.0);
            beside[k - 1] = v[k - 1];
            if (others > kNegligible * kNegligible) {
                beside[k - 1] = -std::copysign(std::sqrt(others + v[k - 1] * v[k - 1]), v[k - 1]);
                v[k - 1] -= beside[k - 1];
                factors[k] = -1 / (beside[k - 1] * v[k - 1]);
            }
            std::fill_n(product.data(), k, 0.0);
            withWidestVectors([&] {
                for (size_t i = 0; i < k; ++i)
                    changeAndMultiply(row(i), i, previous, w.data(), v, product.data());
            });
            const double half = factors[k] * std::inner_product(v, v + k, product.data(), 0.0) / 2;
            for (size_t j = 0; j < k; ++j)
                w[j] = factors[k] * (product[j] - half * v[j]);
            w[k] = 0;
            previous = v;
        }
    }

    static void changeAndMultiply(double* a, size_t i, const double* u, const double* w, const double* v,
                                  double* product) {
        const double ui = u[i];
        const double wi = w[i];
        const double vi = v[i];
        Eight sums;
        const auto change = [&](size_t j) {
            const Eight changed = Eight::at(a + j) - (Eight::at(w + j) * ui + Eight::at(u + j) * wi);
            changed.storeAt(a + j);
            sums = sums + changed * Eight::at(v + j);
            return changed;
        };
        const size_t onDiagonal = lengthOfRow(i) - kLanes;
        for (size_t j = 0; j < onDiagonal; j += kLanes)
            (change(j) * vi + Eight::at(product + j)).storeAt(product + j);
        change(onDiagonal);
        product[i] += sums.total();
    }

    // Calls the body for each index below `count`, and fills the record anew.
    template <typename Body>
    void whileRecording(size_t count, const Body& body) {
        record.rotations.clear();
        record.sweeps.clear();
        record.rotations.reserve(std::min(kMostRecordedRotations, kMostSweeps * n * n) + n);
        record.sweeps.reserve(std::min(kMostRecordedRotations, kMostSweeps * n) + 1);
        const auto run = [&](size_t task) {
            if (task == 0)
                iterate();
            else if (!isInterrupted())
                withWidestVectors([&] { body(task - 1); });
        };
        if (n >= kLeastSizeForCores)
            base::forEachTask(count + 1, run);
        for (size_t task = 0; task <= count && n < kLeastSizeForCores; ++task)
            run(task);
        throwIfInterrupted();
    }

    // Finds some rows of the basis, as the columns of a strip. In that order, the first reflections miss
    // them. Each pass over the strip also multiplies it by the next reflection's v.
    void reflect(size_t index, double* strip) {
        const size_t first = index * kStripWidth;
        const size_t count = std::min(n - first, kStripWidth);
        for (size_t j = 0; j < count; ++j)
            strip[(first + j) * kStripWidth + j] = 1;
        Eight left;
        Eight right;
        for (size_t k = first; k < n; ++k) {
            const double* const v = row(k);
            const double* const next = row(std::min(k + 1, n - 1));
            const Eight leftChange = std::exchange(left, {}) * factors[k];
            const Eight rightChange = std::exchange(right, {}) * factors[k];
            for (size_t i = 0; i <= k; ++i) {
                double* const at = strip + i * kStripWidth;
                const double weight = v[i];
                const double nextWeight = next[i];
                const Eight newLeft = Eight::at(at) - leftChange * weight;
                const Eight newRight = Eight::at(at + kLanes) - rightChange * weight;
                newLeft.storeAt(at);
                newRight.storeAt(at + kLanes);
                left = left + newLeft * nextWeight;
                right = right + newRight * nextWeight;
            }
        }
        for (size_t i = 0; i < n; ++i)
            for (size_t j = 0; j < count; ++j)
                inBasis(first + j, i) = strip[i * kStripWidth + j];
    }

    double& inBasis(size_t i, size_t j) {
        return basis[(j / kStripWidth * n + i) * kStripWidth + j % kStripWidth];
    }

    // Sweeps until the record is full, or each element beside the diagonal is negligible.
    void iterate() {
        while (isolated < n && sweepsSince < kMostSweeps &&
               std::max(record.rotations.size(), record.sweeps.size()) < kMostRecordedRotations) {
            size_t last = isolated;
            while (last + 1 < n &&
                   std::fabs(beside[last]) >
                       0x1p-53 * (std::fabs(diagonal[last]) + std::fabs(diagonal[last + 1])) + kNegligible)
                ++last;
            if (last == isolated) {
                ++isolated;
                sweepsSince = 0;
            } else {
                sweep(isolated, last);
                ++sweepsSince;
            }
        }
    }

    void sweep(size_t first, size_t last) {
        const double gap = (diagonal[first + 1] - diagonal[first]) / (2 * beside[first]);
        const double shift =
            diagonal[first] - beside[first] / (gap + std::copysign(pyre::scalar::hypot(gap, 1), gap));
        double lead = diagonal[last] - shift;
        double moved = 0; // from one element of the diagonal to the next
        Rotation turn{1, 1};
        size_t below = last;
        for (; below > first; --below) {
            const double bulge = turn.sine * beside[below - 1];
            const double kept = turn.cosine * beside[below - 1];
            double length = std::sqrt(bulge * bulge + lead * lead);
            if (length < 0x1p-450)
                length = pyre::scalar::hypot(bulge, lead);
            beside[below] = length;
            if (length == 0) // the matrix has split here
                break;
            turn = record.rotations.emplace_back(Rotation{lead / length, bulge / length});
            const double lower = diagonal[below] - moved;
            const double exchange = (diagonal[below - 1] - lower) * turn.sine + 2 * turn.cosine * kept;
            moved = turn.sine * exchange;
            diagonal[below] = lower + moved;
            lead = turn.cosine * exchange - kept;
        }
        diagonal[below] -= moved;
        if (below == first)
            beside[first] = lead;
        beside[last] = 0;
        record.sweeps.push_back({last, last - below});
    }

    // Several sweeps take a band of rows in turn, which then stays in the first cache. Each stops a row short
    // of the one before, so every element meets its rotations in their order.
    template <typename Vector>
    void rotate(const Record& full, double* strip) const {
        const Rotation* next = full.rotations.data();
        for (size_t first = 0; first < full.sweeps.size(); first += kSweepsTogether) {
            const size_t count = std::min(kSweepsTogether, full.sweeps.size() - first);
            std::array<Sweep, kSweepsTogether> left;
            std::array<const Rotation*, kSweepsTogether> turns;
            for (size_t s = 0; s < count; ++s) {
                left[s] = full.sweeps[first + s];
                turns[s] = std::exchange(next, next + left[s].rotations);
            }
            for (size_t band = (n - 1) / kRowsInBand + 1; band-- > 0;) {
                for (size_t s = 0; s < count; ++s) {
                    const size_t stop = band > 0 ? band * kRowsInBand + s : 0;
                    const size_t now =
                        std::min(left[s].rotations, left[s].last - std::min(stop, left[s].last));
                    rotateRows(reinterpret_cast<Vector*>(strip + left[s].last * kStripWidth),
                               {turns[s], now});
                    turns[s] += now;
                    left[s] = {left[s].last - now, left[s].rotations - now};
                }
            }
        }
    }

    // In two strips, so that there is work while a rotation waits for the one before. The vectors have the
    // processor's own width, since a wider type would live in memory.
    template <typename Vector>
    void rotateRows(Vector* at, std::span<const Rotation> turns) const {
        constexpr size_t kParts = kStripWidth * sizeof(double) / sizeof(Vector);
        const auto part = [&, apart = n * kParts](size_t j) { return at + j / kParts * apart + j % kParts; };
        Vector lower[2 * kParts];
        for (size_t j = 0; j < 2 * kParts; ++j)
            lower[j] = *part(j);
        for (const auto [cosine, sine] : turns) {
            at -= kParts;
#pragma GCC unroll 8
            for (size_t j = 0; j < 2 * kParts; ++j) {
                const Vector upper = *part(j);
                part(j)[kParts] = upper * sine + lower[j] * cosine;
                lower[j] = upper * cosine - lower[j] * sine;
            }
        }
        for (size_t j = 0; j < 2 * kParts; ++j)
            *part(j) = lower[j];
    }

    size_t n;
    int exponent = 0;
    Numbers triangle;
    std::vector<double> factors;
    std::vector<double> diagonal;
    std::vector<double> beside; // [i] stands between i and i + 1
    size_t strips;
    Numbers basis; // strip after strip, each with all n rows; an even number of them
    Record record;
    size_t isolated = 0; // values, from the first on
    size_t sweepsSince = 0;
};

} // namespace

void findEigenpairs(std::span<double* const> matrix, double* values, std::span<double* const> vectors) {
    Solver(matrix).solve(values, vectors);
}

} // namespace ash
