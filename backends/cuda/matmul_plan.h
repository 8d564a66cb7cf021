// How a product is cut to fit a card's memory.
//
// b is cut into tiles of `depth` x `columns`, and the tiles above one another form a strip. For each strip,
// panels of `rows` rows of a and c pass through the lanes in turn. A panel of c stays on the card while it
// meets the strip's tiles in order, so each element remains one chain.
#pragma once

#include "backends/cuda/budget.h"

namespace pyre::cuda {

struct MatmulPlan {
    uint64_t rows = 0, depth = 0, columns = 0;
    uint64_t tilesPerStrip = 0, strips = 0;
    uint64_t residentTiles = 0; // how many tiles of b the card holds at once

    uint64_t aPanelBytes() const { return rows * pitchOf(depth) * sizeof(double); }
    uint64_t bTileBytes() const { return roundUp(depth * pitchOf(columns) * sizeof(double), 256); }
    uint64_t cPanelBytes() const { return rows * pitchOf(columns) * sizeof(double); }

    static constexpr uint64_t pitchOf(uint64_t elements) { return roundUp(elements, 2); }
};

// Only `rows` depends on m, so the pieces of one call agree on the tiles of b.
MatmulPlan planMatmul(uint64_t m, uint64_t k, uint64_t n, Budget budget);

} // namespace pyre::cuda
