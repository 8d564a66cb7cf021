#pragma once

#include "backends/cuda/arguments.h"
#include "backends/gpu/budget.h"

namespace pyre::cuda {

// Half of the free memory is left to the card's other users. A panel passes through two pinned slots.
inline gpu::Limits limitsFor(uint64_t freeBytes) {
    gpu::Limits limits{.budgetBytes = std::max(freeBytes / 2, gpu::Budget::kSmallest),
                       .laneBufferBytes = 2 * gpu::kChunkBytes,
                       .panelRows = kTensorTileRows,
                       .pitchUnit = kPitchUnit};
    limits.transferBytes = gpu::Budget{limits}.chunkBytes();
    return limits;
}

} // namespace pyre::cuda
