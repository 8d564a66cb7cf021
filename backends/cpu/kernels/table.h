// Makes the kernels of one instruction set from its vector layer. portable.cpp shows what a layer holds.
#pragma once

#include "backends/cpu/kernels/chaos.h"
#include "backends/cpu/kernels/matmul.h"
#include "backends/cpu/kernels/matmul_narrow.h"
#include "backends/cpu/kernels/monte_carlo.h"

namespace pyre::cpu {

// The layer only makes it a function of its own for each instruction set.
template <typename Simd>
Tally tallyWith(const double* outcomes, uint64_t count, double threshold) {
    return tallyTile(outcomes, count, threshold);
}

template <typename Simd>
constexpr Kernels kernelsOf(const char* name) {
    return {.name = name,
            .panelColumns = TiledMatmul<Simd>::kPanelColumns,
            .narrowColumns = NarrowMatmul<Simd>::kMostColumns,
            .pack = TiledMatmul<Simd>::pack,
            .multiplyPacked = TiledMatmul<Simd>::multiplyPacked,
            .multiplyUnpacked = TiledMatmul<Simd>::multiplyUnpacked,
            .multiplyNarrow = NarrowMatmul<Simd>::multiply,
            .chaos = Chaos<Simd>::iterate,
            .samplesPerVector = 2 * Simd::kWordLanes,
            .monteCarlo = MonteCarlo<Simd>::countRisky,
            .tally = tallyWith<Simd>};
}

} // namespace pyre::cpu
