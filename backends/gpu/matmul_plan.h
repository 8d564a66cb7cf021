// How a product is cut to fit a device's memory.
//
// b is cut into tiles of `depth` x `columns`, and the tiles above one another form a strip. For each strip,
// panels of `rows` rows of a and c pass through the lanes in turn. A panel of c stays on the device while it
// meets the strip's tiles in order, so each element remains one chain.
#pragma once

#include "backends/gpu/budget.h"

namespace pyre::gpu {

struct MatmulPlan {
    uint64_t pitchUnit = 1;
    uint64_t rows = 0, depth = 0, columns = 0;
    uint64_t tilesPerStrip = 0, strips = 0;
    uint64_t residentTiles = 0; // how many tiles of b the device holds at once

    uint64_t rowBytes(uint64_t elements) const { return roundUp(elements, pitchUnit) * sizeof(double); }
    uint64_t aPanelBytes() const { return rows * rowBytes(depth); }
    uint64_t bTileBytes() const { return roundUp(depth * rowBytes(columns), 256); }
    uint64_t cPanelBytes() const { return rows * rowBytes(columns); }
};

// Only `rows` depends on m, so the pieces of one call agree on the tiles of b.
MatmulPlan planMatmul(uint64_t m, uint64_t k, uint64_t n, const Budget& budget);

} // namespace pyre::gpu
