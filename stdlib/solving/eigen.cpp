// Householder reflections make the matrix tridiagonal, and the QL iteration with Wilkinson's shift diagonal.
// Both are recorded, and then applied to the identity in narrow strips, which stay in the cache and need no
// locks.
#include "stdlib/solving/eigen.h"

#include "base/workers.h"
#include "runtime/math/functions.h"
#include "stdlib/numbers/eight.h"
#include "vm/builtin_call.h"
#include "vm/vector_width.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace ash {

namespace {

constexpr size_t kStripWidth = 2 * Eight::kLanes;
constexpr size_t kMostRecordedRotations = size_t{1} << 15;
constexpr size_t kLeastSizeForCores = 48;
constexpr int kMostSweeps = 60; // for one value, which takes two as a rule

// Beside the largest element, which is scaled to 1, such a number is nothing.
constexpr double kNegligible = 0x1p-200;

class Solver {
public:
    explicit Solver(std::span<double* const> matrix)
        : n(matrix.size()), triangle(n * (n + 1) / 2), factors(n), diagonal(n), beside(n),
          strips((n + kStripWidth - 1) / kStripWidth), basis(strips * n * kStripWidth) {
        double largest = 0;
        for (size_t i = 0; i < n; ++i)
            for (size_t j = 0; j <= i; ++j)
                largest = std::max(largest, std::fabs(matrix[i][j]));
        exponent = largest > 0 ? std::clamp(std::ilogb(largest), -1022, 1022) : 0;
        const double scale = std::ldexp(1.0, -exponent);
        for (size_t i = 0; i < n; ++i)
            std::transform(matrix[i], matrix[i] + i + 1, row(i), [&](double x) { return x * scale; });
    }

    void solve(double* values, std::span<double* const> vectors) {
        tridiagonalise();
        forEachStrip([&](size_t index, double* strip) { reflect(index, strip); });
        for (size_t first = 0; first < n; ++first)
            isolate(first);
        applyRotations();

        std::vector<size_t> order(n);
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](size_t i) { return diagonal[i]; });
        for (size_t k = 0; k < n; ++k) {
            values[k] = std::ldexp(diagonal[order[k]], exponent) + 0.0;
            const std::span vector(vectors[k], n);
            for (size_t j = 0; j < n; ++j)
                vector[j] = basis[(j / kStripWidth * n + order[k]) * kStripWidth + j % kStripWidth];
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

    double* row(size_t i) { return &triangle[i * (i + 1) / 2]; }

    // From the last row up, each becomes the v of a reflection I - factor v v'. The change that this makes to
    // the rows above, -(v w' + w v'), is put off to the pass that multiplies them by the next v.
    void tridiagonalise() {
        std::vector<double> w(n);
        std::vector<double> product(n);
        const std::vector<double> zeros(n);
        const double* previous = zeros.data();
        for (size_t k = n; k-- > 0;) {
            throwIfInterrupted();
            double* const v = row(k);
            for (size_t j = 0; j <= k; ++j)
                v[j] -= w[j] * previous[k] + previous[j] * w[k];
            diagonal[k] = v[k];
            if (k == 0)
                break;
            const double others = std::inner_product(v, v + k - 1, v, 0.0);
            beside[k - 1] = v[k - 1];
            if (others > kNegligible * kNegligible) {
                beside[k - 1] = -std::copysign(std::sqrt(others + v[k - 1] * v[k - 1]), v[k - 1]);
                v[k - 1] -= beside[k - 1];
                factors[k] = -1 / (beside[k - 1] * v[k - 1]);
            }
            std::fill_n(product.begin(), k, 0.0);
            withWidestVectors([&] {
                for (size_t i = 0; i < k; ++i)
                    changeAndMultiply(row(i), i, previous, w.data(), v, product.data());
            });
            const double half = factors[k] * std::inner_product(v, v + k, product.begin(), 0.0) / 2;
            for (size_t j = 0; j < k; ++j)
                w[j] = factors[k] * (product[j] - half * v[j]);
            previous = v;
        }
    }

    static void changeAndMultiply(double* a, size_t i, const double* u, const double* w, const double* v,
                                  double* product) {
        const double ui = u[i];
        const double wi = w[i];
        const double vi = v[i];
        Eight sums;
        size_t j = 0;
        for (; j + Eight::kLanes <= i; j += Eight::kLanes) {
            const Eight changed = Eight::at(a + j) - (Eight::at(w + j) * ui + Eight::at(u + j) * wi);
            changed.storeAt(a + j);
            sums = sums + changed * Eight::at(v + j);
            (Eight::at(product + j) + changed * vi).storeAt(product + j);
        }
        double sum = sums.total();
        for (; j < i; ++j) {
            a[j] -= w[j] * ui + u[j] * wi;
            sum += a[j] * v[j];
            product[j] += a[j] * vi;
        }
        a[i] -= 2 * (wi * ui);
        product[i] += sum + a[i] * vi;
    }

    template <typename Body>
    void forEachStrip(const Body& body) {
        const auto run = [&](size_t index) {
            if (!isInterrupted())
                withWidestVectors([&] { body(index, &basis[index * n * kStripWidth]); });
        };
        if (n >= kLeastSizeForCores)
            base::forEachTask(strips, run);
        for (size_t index = 0; index < strips && n < kLeastSizeForCores; ++index)
            run(index);
        throwIfInterrupted();
    }

    void reflect(size_t index, double* strip) {
        for (size_t j = index * kStripWidth; j < std::min(n, (index + 1) * kStripWidth); ++j)
            strip[j * kStripWidth + j % kStripWidth] = 1;
        for (size_t k = n; k-- > 1;) {
            const double* const v = row(k);
            Eight left;
            Eight right;
            for (size_t i = 0; i < k && factors[k] != 0; ++i) {
                left = left + Eight::at(strip + i * kStripWidth) * v[i];
                right = right + Eight::at(strip + i * kStripWidth + Eight::kLanes) * v[i];
            }
            left = left * factors[k];
            right = right * factors[k];
            for (size_t i = 0; i < k && factors[k] != 0; ++i) {
                double* const at = strip + i * kStripWidth;
                const double weight = v[i];
                (Eight::at(at) - left * weight).storeAt(at);
                (Eight::at(at + Eight::kLanes) - right * weight).storeAt(at + Eight::kLanes);
            }
        }
    }

    // Sweeps until the element beside the diagonal's `first` is negligible.
    void isolate(size_t first) {
        for (int round = 0; round < kMostSweeps; ++round) {
            size_t last = first;
            while (last + 1 < n &&
                   std::fabs(beside[last]) >
                       0x1p-53 * (std::fabs(diagonal[last]) + std::fabs(diagonal[last + 1])) + kNegligible)
                ++last;
            if (last == first)
                return;
            sweep(first, last);
            if (rotations.size() > kMostRecordedRotations)
                applyRotations();
        }
        throw Refusal{"the iteration does not converge"};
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
            turn = rotations.emplace_back(Rotation{lead / length, bulge / length});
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
        sweeps.push_back({last, last - below});
    }

    void applyRotations() {
        forEachStrip([&](size_t, double* strip) {
            const Rotation* turn = rotations.data();
            for (const auto& [last, count] : sweeps) {
                double* at = strip + last * kStripWidth;
                Eight left = Eight::at(at);
                Eight right = Eight::at(at + Eight::kLanes);
                for (const Rotation* const end = turn + count; turn != end; ++turn, at -= kStripWidth) {
                    const auto [cosine, sine] = *turn;
                    const Eight upperLeft = Eight::at(at - kStripWidth);
                    const Eight upperRight = Eight::at(at - Eight::kLanes);
                    (upperLeft * sine + left * cosine).storeAt(at);
                    (upperRight * sine + right * cosine).storeAt(at + Eight::kLanes);
                    left = upperLeft * cosine - left * sine;
                    right = upperRight * cosine - right * sine;
                }
                left.storeAt(at);
                right.storeAt(at + Eight::kLanes);
            }
        });
        rotations.clear();
        sweeps.clear();
    }

    size_t n;
    int exponent = 0;
    std::vector<double> triangle;
    std::vector<double> factors;
    std::vector<double> diagonal;
    std::vector<double> beside; // [i] stands between i and i + 1
    size_t strips;
    std::vector<double> basis; // strip after strip, each with all n rows
    std::vector<Rotation> rotations;
    std::vector<Sweep> sweeps;
};

} // namespace

void findEigenpairs(std::span<double* const> matrix, double* values, std::span<double* const> vectors) {
    Solver(matrix).solve(values, vectors);
}

} // namespace ash
