// Makes the kernels of one instruction set from its vector layer. portable.cpp shows what a layer holds.
#pragma once

#include "backends/cpu/kernels/chaos.h"
#include "backends/cpu/kernels/matmul.h"
#include "backends/cpu/kernels/matmul_low.h"
#include "backends/cpu/kernels/matmul_narrow.h"
#include "backends/cpu/kernels/monte_carlo.h"

namespace pyre::cpu {

// The layer only makes it a function of its own for each instruction set.
template <typename Simd>
Tally tallyWith(const double* outcomes, uint64_t count, double threshold) {
    return tallyTile(outcomes, count, threshold);
}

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
            .tally = tallyWith<Simd>};
}

} // namespace pyre::cpu
