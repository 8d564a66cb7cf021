// A tile of c lives in registers while k goes by. Its vectors run along a row, so that each lane is one
// element's chain. a is never copied: a strip of its rows is read in place, one broadcast at a time.
#pragma once

#include "backends/cpu/kernels.h"

namespace pyre::cpu {

template <typename Simd>
class TiledMatmul {
public:
    static constexpr uint64_t kPanelColumns = Simd::kTileVectors * Simd::kLanes;

    // A few rows at a time, so that both the reads and the writes run along whole cache lines.
    static void pack(const MatmulPiece& block, double* panels) {
        const uint64_t depth = block.k;
        uint64_t p = 0;
        for (; p + kPackRows <= depth; p += kPackRows)
            packRows<kPackRows>(block, p, panels);
        for (; p < depth; ++p)
            packRows<1>(block, p, panels);
    }

    static void multiplyPacked(const MatmulPiece& block, const double* panels, bool resume) {
        multiply(block, Packed{panels, block.k}, resume);
    }

    static void multiplyUnpacked(const MatmulPiece& block, bool distant, bool resume) {
        if (block.b.table)
            return multiply(block, Unpacked{block.b.table, block.b.firstColumn, distant}, resume);
        const double* rows[kMostUnpackedDepth];
        for (uint64_t p = 0; p < block.k; ++p)
            rows[p] = block.b.row(p);
        multiply(block, Unpacked{rows, 0, distant}, resume);
    }

private:
    using Vector = typename Simd::Vector;
    static constexpr uint64_t kLanes = Simd::kLanes;
    static constexpr uint64_t kLineElements = 8;
    static constexpr uint64_t kUnpackedLookahead = 64;
    static constexpr uint64_t kPackRows = 4;
    static constexpr uint64_t kLeastDepthToPrefetch = 48;

    struct Packed {
        static constexpr bool kPadded = true;
        const double* panels;
        uint64_t depth;
        static constexpr bool distant = false;
        const double* at(uint64_t p, uint64_t column) const {
            return panels + column * depth + p * kPanelColumns;
        }
    };

    struct Unpacked {
        static constexpr bool kPadded = false;
        const double* const* rows;
        uint64_t firstColumn;
        bool distant;
        const double* at(uint64_t p, uint64_t column) const { return rows[p] + firstColumn + column; }
    };

    struct Strip {
        const double* a[kTileRows];
        double* c[kTileRows];
    };

    // What a tile asks the cache for while it works, row by row: the next tile of c, and its share of the
    // next strip of a.
    struct Lookahead {
        const Strip* cStrip = nullptr;
        uint64_t cColumn = 0;
        const Strip* aStrip = nullptr;
        uint64_t aFirst = 0;
        uint64_t aCount = 0;
    };

    static void prefetch(const double* first, uint64_t count) {
        for (uint64_t i = 0; i < count; i += kLineElements)
            __builtin_prefetch(first + i);
    }

    template <uint64_t Rows>
    static void packRows(const MatmulPiece& block, uint64_t first, double* panels) {
        const uint64_t depth = block.k;
        const uint64_t width = block.n;
        const double* from[Rows];
        const double* ahead[Rows];
        for (uint64_t r = 0; r < Rows; ++r) {
            from[r] = block.b.row(first + r);
            ahead[r] = block.b.row(std::min(first + Rows + r, depth - 1));
        }
        double* to = panels + first * kPanelColumns;
        uint64_t j = 0;
        for (; j + kPanelColumns <= width; j += kPanelColumns, to += depth * kPanelColumns) {
            PYRE_UNROLL
            for (uint64_t r = 0; r < Rows; ++r) {
                prefetch(ahead[r] + j, kPanelColumns);
                PYRE_UNROLL
                for (uint64_t lane = 0; lane < kPanelColumns; lane += kLanes)
                    Simd::store(to + r * kPanelColumns + lane, Simd::load(from[r] + j + lane));
            }
        }
        for (; j < width; j += kLanes, to += kLanes) {
            for (uint64_t r = 0; r < Rows; ++r)
                Simd::store(to + r * kPanelColumns,
                            Simd::loadFirst(from[r] + j, std::min(kLanes, width - j)));
        }
    }

    template <uint64_t Rows, uint64_t Vectors, typename Source>
    [[gnu::always_inline]] static void accumulate(Vector (&sums)[Rows][Vectors], const Strip& strip, Source b,
                                                  uint64_t column, uint64_t lastLanes, uint64_t begin,
                                                  uint64_t end) {
#pragma GCC unroll 2
        for (uint64_t p = begin; p < end; ++p) {
            const double* row = b.at(p, column);
            if (b.distant)
                prefetch(row + kUnpackedLookahead, Vectors * kLanes);
            Vector right[Vectors];
            PYRE_UNROLL
            for (uint64_t v = 0; v < Vectors; ++v)
                right[v] = Source::kPadded || v + 1 < Vectors ? Simd::load(row + v * kLanes)
                                                              : Simd::loadFirst(row + v * kLanes, lastLanes);
            PYRE_UNROLL
            for (uint64_t r = 0; r < Rows; ++r) {
                const Vector left = Simd::broadcast(strip.a[r][p]);
                PYRE_UNROLL
                for (uint64_t v = 0; v < Vectors; ++v)
                    sums[r][v] = Simd::fma(left, right[v], sums[r][v]);
            }
        }
    }

    template <uint64_t Rows, uint64_t Vectors, typename Source>
    static void tile(const Strip& strip, Source b, uint64_t column, uint64_t width, uint64_t depth,
                     bool resume, const Lookahead& ahead) {
        if constexpr (Vectors > 1) {
            if (width <= (Vectors - 1) * kLanes)
                return tile<Rows, Vectors - 1>(strip, b, column, width, depth, resume, ahead);
        }
        const uint64_t lastLanes = width - (Vectors - 1) * kLanes;
        Vector sums[Rows][Vectors];
        PYRE_UNROLL
        for (uint64_t r = 0; r < Rows; ++r) {
            PYRE_UNROLL
            for (uint64_t v = 0; v < Vectors; ++v) {
                const double* from = strip.c[r] + column + v * kLanes;
                sums[r][v] = !resume           ? Simd::broadcast(0.0)
                             : v + 1 < Vectors ? Simd::load(from)
                                               : Simd::loadFirst(from, lastLanes);
            }
        }

        if constexpr (Source::kPadded && Rows == kTileRows) {
            // Asked for all at once, the lines would fill the miss queue and stall the arithmetic.
            const uint64_t stretch = ahead.aStrip ? (depth + 2 * Rows - 1) / (2 * Rows) * 2 : depth;
            for (uint64_t r = 0, p = 0; p < depth; ++r, p += stretch) {
                if (ahead.aStrip) {
                    prefetch(ahead.cStrip->c[r] + ahead.cColumn, kPanelColumns + 1);
                    prefetch(ahead.aStrip->a[r] + ahead.aFirst, ahead.aCount);
                }
                accumulate(sums, strip, b, column, lastLanes, p, std::min(p + stretch, depth));
            }
        } else {
            accumulate(sums, strip, b, column, lastLanes, 0, depth);
        }

        PYRE_UNROLL
        for (uint64_t r = 0; r < Rows; ++r) {
            double* to = strip.c[r] + column;
            PYRE_UNROLL
            for (uint64_t v = 0; v + 1 < Vectors; ++v)
                Simd::store(to + v * kLanes, sums[r][v]);
            Simd::storeFirst(to + (Vectors - 1) * kLanes, sums[r][Vectors - 1], lastLanes);
        }
    }

    // Rows past the block's end repeat its last one.
    template <uint64_t Rows>
    static void findRows(const MatmulPiece& block, uint64_t first, Strip& strip) {
        PYRE_UNROLL
        for (uint64_t r = 0; r < Rows; ++r) {
            const uint64_t row = std::min(first + r, block.m - 1);
            strip.a[r] = block.a.row(row);
            strip.c[r] = block.c.row(row);
        }
    }

    template <uint64_t Rows, typename Source>
    static void multiplyStrip(const MatmulPiece& block, Source b, bool resume, uint64_t first,
                              uint64_t rows) {
        if constexpr (Rows > 1) {
            if (rows < Rows)
                return multiplyStrip<Rows - 1>(block, b, resume, first, rows);
        }
        Strip strip;
        Strip next;
        Lookahead ahead;
        findRows<Rows>(block, first, strip);
        if (Source::kPadded && Rows == kTileRows && block.k >= kLeastDepthToPrefetch && block.n > kLanes) {
            findRows<Rows>(block, first + Rows, next);
            const uint64_t tiles = (block.n + kPanelColumns - 1) / kPanelColumns;
            ahead.aStrip = &next;
            ahead.aCount = (block.k / tiles + kLineElements - 1) / kLineElements * kLineElements;
        }
        // One or two rows need more vectors to have enough chains.
        constexpr uint64_t kVectors = !Source::kPadded && Rows <= 2 ? 4 : Simd::kTileVectors;
        constexpr uint64_t kColumns = kVectors * kLanes;
        for (uint64_t j = 0; j < block.n; j += kColumns, ahead.aFirst += ahead.aCount) {
            const bool last = j + kColumns >= block.n;
            ahead.cStrip = last ? &next : &strip;
            ahead.cColumn = last ? 0 : j + kColumns;
            tile<Rows, kVectors>(strip, b, j, std::min(kColumns, block.n - j), block.k, resume, ahead);
        }
    }

    template <typename Source>
    static void multiply(const MatmulPiece& block, Source b, bool resume) {
        for (uint64_t i = 0; i < block.m;) {
            const uint64_t left = block.m - i;
            // A last strip of one or two rows would have too few chains to hide the latency of an fma.
            const uint64_t rows = left <= kTileRows       ? left
                                  : left <= kTileRows + 2 ? kTileRows - 2
                                                          : kTileRows;
            multiplyStrip<kTileRows>(block, b, resume, i, rows);
            i += rows;
        }
    }
};

} // namespace pyre::cpu
