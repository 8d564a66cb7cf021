// Makes the kernels of one instruction set from its vector layer. portable.cpp shows what a layer holds.
#pragma once

#include "backends/cpu/kernels/chaos.h"
#include "backends/cpu/kernels/matmul.h"
#include "backends/cpu/kernels/matmul_low.h"
#include "backends/cpu/kernels/matmul_narrow.h"
#include "backends/cpu/kernels/monte_carlo.h"

namespace pyre::cpu {

// The layer only makes them functions of their own for each instruction set.
template <typename Simd>
struct Tiles {
    static Tally tally(const double* outcomes, uint64_t count, double threshold) {
        return tallyTile(outcomes, count, threshold);
    }
    static uint64_t mark(const double* numbers, uint64_t count, ir::Interval within, uint64_t* marks) {
        return markTile(numbers, count, within, marks);
    }
    static void sum(const ir::Measure& measure, const double* gates, const double* numbers, uint64_t count,
                    uint64_t lanes, double* sums) {
        sumTile(measure, gates, numbers, count, lanes, sums);
    }
};

template <typename Simd>
constexpr PackedKernels lowKernelsOf() {
    using Low = LowTileMatmul<Simd>;
    if constexpr (Simd::kLowTiles)
        return {Low::kRows, Low::kPanelColumns, Low::pack, Low::multiplyPacked};
    else
        return {};
}

template <typename Simd>
constexpr Kernels kernelsOf(const char* name) {
    using Tiled = TiledMatmul<Simd>;
    return {.name = name,
            .packed = {kTileRows, Tiled::kPanelColumns, Tiled::pack, Tiled::multiplyPacked},
            .low = lowKernelsOf<Simd>(),
            .narrowColumns = NarrowMatmul<Simd>::kMostColumns,
            .multiplyUnpacked = Tiled::multiplyUnpacked,
            .multiplyNarrow = NarrowMatmul<Simd>::multiply,
            .chaos = Chaos<Simd>::iterate,
            .samplesPerVector = 2 * Simd::kWordLanes,
            .monteCarlo = MonteCarlo<Simd>::countRisky,
            .tiles = {Tiles<Simd>::tally, Tiles<Simd>::mark, Tiles<Simd>::sum}};
}

} // namespace pyre::cpu
