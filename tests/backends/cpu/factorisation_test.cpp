// The blocked, threaded factorisations against the plain loops that the manual describes.
#include "runtime/backend/backend.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

using namespace pyre;

namespace {

struct Dense {
    Dense(uint64_t rows, uint64_t columns) : rows(rows), columns(columns), numbers(rows * columns) {}

    double* operator[](uint64_t row) { return numbers.data() + row * columns; }
    MatrixView<const double> input() const { return {.base = numbers.data(), .stride = columns}; }
    MatrixView<double> output() { return {.base = numbers.data(), .stride = columns}; }
    bool sameBits(const Dense& other) const {
        return std::memcmp(numbers.data(), other.numbers.data(), numbers.size() * sizeof(double)) == 0;
    }

    uint64_t rows;
    uint64_t columns;
    std::vector<double> numbers;
};

// Few different magnitudes make ties for the pivot.
Dense randomMatrix(uint64_t rows, uint64_t columns) {
    std::mt19937 random(rows + columns);
    Dense matrix(rows, columns);
    for (double& number : matrix.numbers)
        number = (static_cast<double>(random() % 16) - 7.5) / 7;
    return matrix;
}

Dense randomDefinite(uint64_t n) {
    Dense a = randomMatrix(n, n);
    for (uint64_t i = 0; i < n; ++i)
        a[i][i] = static_cast<double>(n);
    return a;
}

// The test is built without optimisation, so these keep to pointers.
double chain(double start, const double* left, const double* right, uint64_t stride, uint64_t count) {
    for (uint64_t p = 0; p < count; ++p)
        start = __builtin_fma(-left[p], right[p * stride], start);
    return start;
}

Dense plainCholesky(Dense a) {
    Dense l(a.rows, a.rows);
    for (uint64_t i = 0; i < a.rows; ++i) {
        for (uint64_t j = 0; j <= i; ++j) {
            const double c = chain(a[i][j], l[i], l[j], 1, j);
            l[i][j] = i == j ? std::sqrt(c) : l[j][j] == 0 ? 0 : c / l[j][j];
        }
    }
    return l;
}

Dense plainSolve(Dense a, Dense b) {
    const uint64_t n = a.rows;
    for (uint64_t j = 0; j < n; ++j) {
        uint64_t best = j;
        for (uint64_t i = 0; i < n; ++i) {
            a[i][j] = chain(a[i][j], a[i], a[0] + j, n, std::min(i, j));
            best = i > j && std::abs(a[i][j]) > std::abs(a[best][j]) ? i : best;
        }
        if (best != j) {
            std::swap_ranges(a[j], a[j] + n, a[best]);
            std::swap_ranges(b[j], b[j] + b.columns, b[best]);
        }
        for (uint64_t i = j + 1; i < n; ++i)
            a[i][j] /= a[j][j];
    }
    for (uint64_t j = 0; j < b.columns; ++j) {
        for (uint64_t i = 0; i < n; ++i)
            b[i][j] = chain(b[i][j], a[i], b[0] + j, b.columns, i);
        for (uint64_t i = n; i-- > 0;)
            b[i][j] =
                chain(b[i][j], a[i] + i + 1, b[std::min(i + 1, n - 1)] + j, b.columns, n - i - 1) / a[i][i];
    }
    return b;
}

template <typename Check>
void onEveryCpu(const Check& check) {
    for (const auto isa : {InstructionSet::Portable, InstructionSet::Avx2, InstructionSet::Avx512}) {
        for (const unsigned threads : {1, 3}) {
            CAPTURE(isa, threads);
            check(*makeCpuDevice(isa), RunContext{.threads = threads});
        }
    }
}

class Canceller final : public Watcher {
public:
    bool keepGoing(double fraction) override {
        latest = fraction;
        return fraction < 0.3;
    }

    double latest = 0;
};

Verdict verdictOf(Device& cpu, const Piece& piece, const RunContext& context) {
    return cpu.run(piece, context).verdict;
}

} // namespace

TEST_CASE("cholesky has the bits of the plain loops") {
    const uint64_t n = GENERATE(1, 2, 7, 17, 65, 193, 521);
    CAPTURE(n);
    Dense a = randomDefinite(n);
    // A variable that never varies.
    for (uint64_t i = 0; i < n && n > 2; ++i)
        a[n / 3][i] = a[i][n / 3] = 0;
    const Dense expected = plainCholesky(a);
    onEveryCpu([&](Device& cpu, const RunContext& context) {
        Dense l = randomMatrix(n, n);
        REQUIRE(verdictOf(cpu, CholeskyPiece{n, a.input(), l.output()}, context).kind == Verdict::Kind::Done);
        CHECK(l.sameBits(expected));
    });
}

TEST_CASE("solve has the bits of the plain loops") {
    using Shape = std::pair<uint64_t, uint64_t>;
    const Shape shape =
        GENERATE(Shape{1, 1}, Shape{2, 3}, Shape{17, 33}, Shape{128, 1}, Shape{129, 70}, Shape{401, 2});
    const uint64_t n = shape.first;
    CAPTURE(n);
    const Dense a = randomMatrix(n, n);
    const Dense b = randomMatrix(n, shape.second);
    const Dense expected = plainSolve(a, b);
    onEveryCpu([&](Device& cpu, const RunContext& context) {
        Dense x(n, b.columns);
        REQUIRE(verdictOf(cpu, SolvePiece{n, b.columns, a.input(), b.input(), x.output()}, context).kind ==
                Verdict::Kind::Done);
        CHECK(x.sameBits(expected));
    });
}

TEST_CASE("a factorisation names the lowest row at fault") {
    constexpr uint64_t kSize = 300;
    Dense a = randomDefinite(kSize);
    a[250][250] = -1;
    // Row 280 fails at an earlier pivot than row 250 does.
    for (uint64_t i = 0; i < kSize; ++i)
        a[5][i] = a[i][5] = i == 280 ? 1 : 0;
    Dense dependent = randomMatrix(kSize, kSize);
    for (uint64_t i = 0; i < kSize; ++i)
        dependent[i][200] = dependent[i][3] - dependent[i][150];
    onEveryCpu([&](Device& cpu, const RunContext& context) {
        Dense out(kSize, kSize);
        const Verdict indefinite = verdictOf(cpu, CholeskyPiece{kSize, a.input(), out.output()}, context);
        CHECK(indefinite.kind == Verdict::Kind::NotSemidefinite);
        CHECK(indefinite.row == 250);
        const Verdict singular =
            verdictOf(cpu, SolvePiece{kSize, 1, dependent.input(), a.input(), out.output()}, context);
        CHECK(singular.kind == Verdict::Kind::Singular);
        CHECK(singular.row == 200);
    });
}

TEST_CASE("a factorisation can be cancelled") {
    constexpr uint64_t kSize = 900;
    const Dense a = randomDefinite(kSize);
    Dense out(kSize, kSize);
    const auto cpu = makeCpuDevice(InstructionSet::Avx512);
    Canceller watcher;
    const RunContext context{.watcher = &watcher};
    CHECK(verdictOf(*cpu, CholeskyPiece{kSize, a.input(), out.output()}, context).kind ==
          Verdict::Kind::Cancelled);
    CHECK(watcher.latest < 0.5);
    CHECK(verdictOf(*cpu, SolvePiece{kSize, 1, a.input(), a.input(), out.output()}, context).kind ==
          Verdict::Kind::Cancelled);
    CHECK(watcher.latest < 0.5);
}
