// A result of very few columns, such as a matrix times a vector, would leave most lanes of a tile empty.
// Here the vectors run down a column of c instead, and a is transposed in registers as it is read.
#pragma once

#include "backends/cpu/kernels.h"

namespace pyre::cpu {

template <typename Simd>
class NarrowMatmul {
public:
    static constexpr uint64_t kMostColumns = Simd::kNarrowColumns;
    static_assert(kMostColumns * kMostUnpackedDepth <= kMostNarrowElements, "a small product is one call");

    static void multiply(const MatmulPiece& block, bool resume) {
        if constexpr (kMostColumns > 0)
            multiplyColumns<kMostColumns>(block, resume);
    }

private:
    using Vector = typename Simd::Vector;
    static constexpr uint64_t kLanes = Simd::kLanes;
    static constexpr uint64_t kStep = 8; // a cache line of each row
    static constexpr uint64_t kLag = 32;
    static constexpr uint64_t kLeastDepthToLag = 512;
    static constexpr uint64_t kCacheWays = 8;

    template <uint64_t Columns>
    static void multiplyColumns(const MatmulPiece& block, bool resume) {
        if constexpr (Columns > 1) {
            if (block.n < Columns)
                return multiplyColumns<Columns - 1>(block, resume);
        }
        double b[kMostNarrowElements];
        for (uint64_t p = 0; p < block.k; ++p) {
            for (uint64_t j = 0; j < Columns; ++j)
                b[p * Columns + j] = block.b.row(p)[j];
        }
        // More columns bring more chains of their own.
        constexpr uint64_t kVectors =
            Columns > kLanes / 2 ? (Simd::kNarrowVectors + 1) / 2 : Simd::kNarrowVectors;
        if constexpr (kVectors * kLanes > kCacheWays && !Simd::kLagsRows) {
            if (rowsShareSets(block))
                return multiplyBands<Columns, kCacheWays / kLanes>(block, b, resume);
        }
        multiplyBands<Columns, kVectors>(block, b, resume);
    }

    // Rows at a stride of whole pages compete for one set of the first-level cache.
    static bool rowsShareSets(const MatmulPiece& block) {
        constexpr uintptr_t kPage = 4096;
        constexpr uintptr_t kNear = 2 * sizeof(double);
        const auto address = [&](uint64_t row) { return reinterpret_cast<uintptr_t>(block.a.row(row)); };
        return block.m > 1 && (address(1) - address(0) + kNear) % kPage <= 2 * kNear;
    }

    template <uint64_t Columns, uint64_t Vectors>
    [[gnu::always_inline]] static void multiplyBands(const MatmulPiece& block, const double* b, bool resume) {
        for (uint64_t i = 0; i < block.m; i += Vectors * kLanes)
            multiplyBand<Columns, Vectors>(block, b, resume, i);
    }

    template <uint64_t Columns, uint64_t Vectors>
    static void multiplyBand(const MatmulPiece& block, const double* b, bool resume, uint64_t first) {
        constexpr uint64_t kRows = Vectors * kLanes;
        const uint64_t rows = std::min(kRows, block.m - first);

        // Rows past the block's end repeat its last one, and are not stored.
        const double* a[kRows];
        double staged[Columns][kRows];
        for (uint64_t r = 0; r < kRows; ++r) {
            const uint64_t row = first + std::min(r, rows - 1);
            a[r] = block.a.row(row);
            for (uint64_t j = 0; resume && j < Columns; ++j)
                staged[j][r] = block.c.row(row)[j];
        }
        Vector sums[Vectors][Columns];
        PYRE_UNROLL
        for (uint64_t i = 0; i < Columns * Vectors; ++i)
            sums[i % Vectors][i / Vectors] =
                resume ? Simd::load(&staged[i / Vectors][i % Vectors * kLanes]) : Simd::broadcast(0.0);

        // In case the rows share their sets, each vector of them may trail the one before by a few lines.
        const uint64_t whole = block.k / kStep * kStep;
        const uint64_t lag = Simd::kLagsRows && whole >= kLeastDepthToLag ? kLag : 0;
        const uint64_t lead = (Vectors - 1) * lag;
        for (uint64_t p = 0; p < whole + lead; p += kStep) {
            // Keeps the row pointers in memory. GCC would park them in vector registers, at a higher price.
            asm volatile("" : "+m"(a));
            PYRE_UNROLL
            for (uint64_t v = 0; v < Vectors; ++v) {
                const uint64_t own = p - v * lag;
                if (own >= whole)
                    continue;
                PYRE_UNROLL
                for (uint64_t r = 0; Simd::kLagsRows && r < kLanes; ++r)
                    __builtin_prefetch(a[v * kLanes + r] + own + kLag);
                Vector left[Simd::kTransposedColumns];
                PYRE_UNROLL
                for (uint64_t step = 0; step < kStep; ++step) {
                    if (step % Simd::kTransposedColumns == 0)
                        Simd::loadTransposed(a + v * kLanes, own + step, left);
                    accumulate(sums[v], left[step % Simd::kTransposedColumns], b + (own + step) * Columns);
                }
            }
        }
        for (uint64_t p = whole; p < block.k; ++p) {
            PYRE_UNROLL
            for (uint64_t v = 0; v < Vectors; ++v)
                accumulate(sums[v], Simd::loadColumn(a + v * kLanes, p), b + p * Columns);
        }

        PYRE_UNROLL
        for (uint64_t i = 0; i < Columns * Vectors; ++i)
            Simd::store(&staged[i / Vectors][i % Vectors * kLanes], sums[i % Vectors][i / Vectors]);
        for (uint64_t r = 0; r < rows; ++r) {
            double* c = block.c.row(first + r);
            for (uint64_t j = 0; j < Columns; ++j)
                c[j] = staged[j][r];
        }
    }

    template <uint64_t Columns>
    [[gnu::always_inline]] static void accumulate(Vector (&sums)[Columns], Vector left, const double* b) {
        PYRE_UNROLL
        for (uint64_t j = 0; j < Columns; ++j)
            sums[j] = Simd::fma(left, Simd::broadcast(b[j]), sums[j]);
    }
};

} // namespace pyre::cpu
