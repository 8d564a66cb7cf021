// Packed kernels for a processor with 16 vector registers and a first-level cache of 8 ways. Its tile is
// 4 rows by 3 vectors: when a's stride is a multiple of a page, its rows share their sets of that cache, and
// six of them would leave b too few ways. As in matmul.h, a lane is one element's chain and a is read in
// place.
#pragma once

#include "backends/cpu/kernels.h"

namespace pyre::cpu {

template <typename Simd>
class LowTileMatmul {
public:
    static constexpr uint64_t kRows = 4;
    static constexpr uint64_t kVectors = 3;
    static constexpr uint64_t kPanelColumns = kVectors * Simd::kLanes;

    // A few rows at a time, so that both the reads and the writes run along whole cache lines.
    static void pack(const MatmulPiece& block, double* panels) {
        uint64_t p = 0;
        for (; p + kPackRows <= block.k; p += kPackRows)
            packRows<kPackRows>(block, p, panels);
        for (; p < block.k; ++p)
            packRows<1>(block, p, panels);
    }

    static void multiplyPacked(const MatmulPiece& block, const double* panels, bool resume) {
        const uint64_t depth = block.k;
        const uint64_t columns = block.n;
        const uint64_t tiles = (columns + kPanelColumns - 1) / kPanelColumns;
        const uint64_t tilesAfterA = (std::max(tiles, kRows) - kRows + 1) / 2;
        const uint64_t cStep = std::min(kLineElements, columns * kLineElements / depth + 1);
        Strip next = stripAt(block, 0);
        for (uint64_t i = 0; i < block.m; i += kRows) {
            const Strip strip = next;
            next = stripAt(block, i + kRows);
            // A prefetch waits for its page's translation, so all are asked for at once.
            PYRE_UNROLL
            for (uint64_t r = 0; r < kRows; ++r) {
                prefetchFar(next.a[r]);
                prefetchFar(next.c[r]);
            }
            // The middle tiles each fetch a row of the next strip of a, and the last ones a row of c. The
            // others ask for what is there already, which needs no branch.
            for (uint64_t j = 0, after = tiles - 1; j < columns; --after) {
                const uint64_t width = widthOfPanel(columns - j);
                const uint64_t aRow = after - tilesAfterA;
                const Lookahead ahead{aRow < kRows ? next.a[aRow] : strip.a[0],
                                      after < kRows ? next.c[after] : strip.c[0], after < kRows ? cStep : 0};
                if (width == kPanelColumns)
                    tile<kVectors>(strip, panels + j * depth, j, kPanelColumns, depth, resume, ahead);
                else
                    tile<kVectors>(strip, panels + j * depth, j, width, depth, resume, ahead);
                j += width;
            }
        }
    }

private:
    using Vector = typename Simd::Vector;
    static constexpr uint64_t kLanes = Simd::kLanes;
    static constexpr uint64_t kLineElements = 8;
    static constexpr uint64_t kPackRows = 4;

    // A last panel of one vector would have too few chains to hide the latency of an fma.
    static uint64_t widthOfPanel(uint64_t columnsLeft) {
        return columnsLeft > kPanelColumns + kLanes ? kPanelColumns
               : columnsLeft > kPanelColumns        ? kPanelColumns - kLanes
                                                    : columnsLeft;
    }

    template <uint64_t Rows>
    static void packRows(const MatmulPiece& block, uint64_t first, double* panels) {
        const uint64_t depth = block.k;
        const uint64_t columns = block.n;
        const double* from[Rows];
        const double* ahead[Rows];
        for (uint64_t r = 0; r < Rows; ++r) {
            from[r] = block.b.row(first + r);
            ahead[r] = block.b.row(std::min(first + Rows + r, depth - 1));
        }
        uint64_t j = 0;
        for (; widthOfPanel(columns - j) == kPanelColumns; j += kPanelColumns) {
            double* to = panels + j * depth + first * kPanelColumns;
            PYRE_UNROLL
            for (uint64_t r = 0; r < Rows; ++r) {
                __builtin_prefetch(ahead[r] + j);
                __builtin_prefetch(ahead[r] + j + kLineElements);
                PYRE_UNROLL
                for (uint64_t lane = 0; lane < kPanelColumns; lane += kLanes)
                    Simd::store(to + r * kPanelColumns + lane, Simd::load(from[r] + j + lane));
            }
        }
        while (j < columns) {
            const uint64_t width = widthOfPanel(columns - j);
            const uint64_t padded = (width + kLanes - 1) / kLanes * kLanes;
            double* to = panels + j * depth + first * padded;
            for (uint64_t lane = 0; lane < width; lane += kLanes) {
                PYRE_UNROLL
                for (uint64_t r = 0; r < Rows; ++r) {
                    __builtin_prefetch(ahead[r] + j + lane);
                    Simd::store(to + r * padded + lane,
                                Simd::loadFirst(from[r] + j + lane, std::min(kLanes, width - lane)));
                }
            }
            j += width;
        }
    }

    struct Strip {
        const double* a[kRows];
        double* c[kRows];
    };

    // Rows past the block's end repeat its last one, and store the same values again.
    [[gnu::always_inline]] static Strip stripAt(const MatmulPiece& block, uint64_t first) {
        Strip strip;
        PYRE_UNROLL
        for (uint64_t r = 0; r < kRows; ++r) {
            const uint64_t row = std::min(first + r, block.m - 1);
            strip.a[r] = block.a.row(row);
            strip.c[r] = block.c.row(row);
        }
        return strip;
    }

    // One row of the next strip, which a tile asks the second-level cache for, a line at a time.
    struct Lookahead {
        const double* a;
        const double* c;
        uint64_t cStep;
    };

    static void prefetchFar(const double* element) { __builtin_prefetch(element, 0, 2); }

    template <uint64_t Vectors>
    [[gnu::always_inline]] static void step(Vector (&sums)[kRows][Vectors], const Strip& strip, uint64_t p,
                                            const double* b) {
        Vector right[Vectors];
        PYRE_UNROLL
        for (uint64_t v = 0; v < Vectors; ++v)
            right[v] = Simd::load(b + v * kLanes);
        PYRE_UNROLL
        for (uint64_t r = 0; r < kRows; ++r) {
            const Vector left = Simd::broadcast(strip.a[r][p]);
            PYRE_UNROLL
            for (uint64_t v = 0; v < Vectors; ++v)
                sums[r][v] = Simd::fma(left, right[v], sums[r][v]);
        }
    }

    template <uint64_t Vectors>
    [[gnu::always_inline]] static void tile(const Strip& strip, const double* b, uint64_t column,
                                            uint64_t width, uint64_t depth, bool resume, Lookahead ahead) {
        if constexpr (Vectors > 1) {
            if (width <= (Vectors - 1) * kLanes)
                return tile<Vectors - 1>(strip, b, column, width, depth, resume, ahead);
        }
        const uint64_t lastLanes = width - (Vectors - 1) * kLanes;
        Vector sums[kRows][Vectors];
        PYRE_UNROLL
        for (uint64_t r = 0; r < kRows; ++r) {
            PYRE_UNROLL
            for (uint64_t v = 0; v < Vectors; ++v) {
                const double* from = strip.c[r] + column + v * kLanes;
                sums[r][v] = !resume                                  ? Simd::broadcast(0.0)
                             : v + 1 < Vectors || lastLanes == kLanes ? Simd::load(from)
                                                                      : Simd::loadFirst(from, lastLanes);
            }
        }

        uint64_t p = 0;
        for (; p + kLineElements <= depth; p += kLineElements, ahead.c += ahead.cStep) {
            prefetchFar(ahead.a + p);
            prefetchFar(ahead.c);
            if constexpr (Vectors == kVectors) {
                Simd::accumulateLowTile(sums, strip.a, p, b);
            } else {
                PYRE_UNROLL
                for (uint64_t q = 0; q < kLineElements; ++q)
                    step(sums, strip, p + q, b + q * Vectors * kLanes);
            }
            b += kLineElements * Vectors * kLanes;
        }
#pragma GCC unroll 1
        for (; p < depth; ++p, b += Vectors * kLanes)
            step(sums, strip, p, b);

        PYRE_UNROLL
        for (uint64_t r = 0; r < kRows; ++r) {
            double* to = strip.c[r] + column;
            PYRE_UNROLL
            for (uint64_t v = 0; v + 1 < Vectors; ++v)
                Simd::store(to + v * kLanes, sums[r][v]);
            Simd::storeFirst(to + (Vectors - 1) * kLanes, sums[r][Vectors - 1], lastLanes);
        }
    }
};

} // namespace pyre::cpu
