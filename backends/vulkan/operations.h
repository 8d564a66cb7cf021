// Each operation submits the jobs of a piece, and `result` fills as they end. The caller then finishes or
// abandons the stream. After abandoning it, the caller may call again with the same result.
#pragma once

#include "backends/vulkan/arithmetic.h"

namespace pyre::vulkan {

struct Run {
    Engine& engine;
    const Arithmetic& arithmetic;
    uint64_t callId; // 0 if no other piece shares this one's inputs
    PieceResult& result;
};

void submit(const MatmulPiece& piece, const Run& run);
void submit(const ChaosPiece& piece, const Run& run);
void submit(const MonteCarloPiece& piece, const Run& run);

} // namespace pyre::vulkan
