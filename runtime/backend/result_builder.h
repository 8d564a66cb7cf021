#pragma once

#include "runtime/backend/backend.h"
#include "runtime/backend/tile_reducer.h"

#include <span>

namespace pyre {

// Puts a KernelResult together, from samples that come in rising order, and keeps its lists short. Finished
// samples need no mention outside Mode::Risk.
class ResultBuilder {
public:
    static constexpr size_t kMostLeftovers = 64;

    // These are no errors, and may be common. But each range of them splits a node into about ten.
    static size_t mostHandOvers(const ir::Reduction& reduction);

    explicit ResultBuilder(const ir::Reduction& reduction, const TileKernels& kernels = kPlainTileKernels)
        : reduction(reduction), kernels(&kernels) {}

    // These two take finished samples, from `first` on, without a gap. The first takes row after row.
    void addOutcomes(uint64_t first, std::span<const double> rows);
    void addColumns(uint64_t first, uint64_t count, Columns rows);
    void addNode(TreeNode node);
    void addLeftover(const Leftover& leftover);
    void add(KernelResult part);

    KernelResult result;

private:
    void addCopies(uint64_t first, uint64_t count, const double* numbers, uint64_t rowStep,
                   uint64_t columnStep);

    ir::Reduction reduction;
    const TileKernels* kernels;
};

} // namespace pyre
