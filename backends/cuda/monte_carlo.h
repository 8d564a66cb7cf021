#pragma once

#include "backends/cuda/engine.h"

namespace pyre::cuda {

class MonteCarlo {
public:
    explicit MonteCarlo(Engine& engine);

    void run(const MonteCarloPiece& piece, PieceResult& result);

private:
    Engine& engine;
    CUfunction kernel;
};

} // namespace pyre::cuda
