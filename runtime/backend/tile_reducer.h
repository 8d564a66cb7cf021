// Turns the rows of a tile of samples into one node of the tree sum.
#pragma once

#include "runtime/backend/tally.h"
#include "runtime/backend/tree_node.h"

namespace pyre {

// In the instruction set that every processor has.
extern const TileKernels kPlainTileKernels;

// Rows that lie by column: number c of row i is at c * pitch + i.
struct Columns {
    const double* numbers;
    uint64_t pitch;

    const double* operator[](uint64_t column) const { return numbers + column * pitch; }
};

// So many samples, a power of two, fit the second-level cache unless their rows are very wide.
uint64_t samplesInTile(uint64_t columns);

// `count` is a power of two up to kTallyTile that divides `first`. The scales have been applied.
TreeNode reduceTile(const ir::Reduction& reduction, const TileKernels& kernels, uint64_t first,
                    uint64_t count, Columns rows);

} // namespace pyre
