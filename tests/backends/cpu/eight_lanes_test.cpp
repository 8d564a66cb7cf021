// Runs the matmul templates and their blocking with the sizes of kernels/avx512.cpp, on any processor.
#include "backends/cpu/kernels/matmul.h"
#include "backends/cpu/kernels/matmul_narrow.h"
#include "backends/cpu/operations.h"
#include "tests/backends/conformance/conformance.h"

#include <catch2/catch.hpp>

using namespace pyre;
using namespace pyre::cpu;
using namespace test;

namespace {

struct EightLanes {
    static constexpr uint64_t kLanes = 8;
    static constexpr uint64_t kTileVectors = 4;
    static constexpr uint64_t kNarrowColumns = 8;
    static constexpr uint64_t kNarrowVectors = 2;
    static constexpr bool kLagsRows = true;
    static constexpr uint64_t kTransposedColumns = 4;
    using Vector = std::array<double, kLanes>;

    template <typename Lane>
    [[gnu::noinline]] static Vector each(Lane lane) {
        Vector vector;
        for (uint64_t i = 0; i < kLanes; ++i)
            vector[i] = lane(i);
        return vector;
    }

    static Vector broadcast(double value) {
        return each([=](uint64_t) { return value; });
    }
    static Vector load(const double* from) { return loadFirst(from, kLanes); }
    static void store(double* to, const Vector& value) { storeFirst(to, value, kLanes); }
    static Vector loadFirst(const double* from, uint64_t count) {
        return each([=](uint64_t i) { return i < count ? from[i] : 0; });
    }
    [[gnu::noinline]] static void storeFirst(double* to, const Vector& value, uint64_t count) {
        std::copy_n(value.begin(), count, to);
    }
    [[gnu::noinline]] static Vector fma(const Vector& a, const Vector& b, const Vector& c) {
        return each([&](uint64_t i) { return std::fma(a[i], b[i], c[i]); });
    }
    static Vector loadColumn(const double* const* rows, uint64_t p) {
        return each([=](uint64_t i) { return rows[i][p]; });
    }
    static void loadTransposed(const double* const* rows, uint64_t p, Vector* columns) {
        for (uint64_t j = 0; j < kTransposedColumns; ++j)
            columns[j] = loadColumn(rows, p + j);
    }
};

} // namespace

TEST_CASE("matmul with the sizes of AVX-512 equals the reference") {
    using Tiled = TiledMatmul<EightLanes>;
    Kernels kernels = kPortableKernels;
    kernels.packed = {kTileRows, Tiled::kPanelColumns, Tiled::pack, Tiled::multiplyPacked};
    kernels.multiplyUnpacked = Tiled::multiplyUnpacked;
    kernels.narrowColumns = EightLanes::kNarrowColumns;
    kernels.multiplyNarrow = NarrowMatmul<EightLanes>::multiply;
    Processor processor{kernels};

    const auto check = [&](uint64_t m, uint64_t k, uint64_t n, unsigned threads) {
        const MatmulProblem problem(m, k, n, Values::Ordinary, n % 2 ? Layout::Table : Layout::Strided);
        const GuardedMatrix c = problem.blankResult();
        compute(problem.pieceInto(c), {.threads = threads}, processor);
        CAPTURE(m, k, n, threads);
        REQUIRE(problem.checkResult(c) == kNoProblem);
    };
    for (uint64_t n = 1; n <= 66; ++n) {
        check(1 + n % 13, 9, n, 1);
        check(25 + n % 7, 131, n, 1);
    }
    constexpr uint64_t kShapes[][3] = {{37, 2059, 1}, {37, 600, 5},   {5, 500, 333},
                                       {16, 900, 16}, {26, 401, 700}, {199, 50, 97}};
    for (const auto& [m, k, n] : kShapes) {
        for (const unsigned threads : {1, 3})
            check(m, k, n, threads);
    }
}
