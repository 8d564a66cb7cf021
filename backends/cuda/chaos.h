#pragma once

#include "backends/cuda/engine.h"

namespace pyre::cuda {

class Chaos {
public:
    explicit Chaos(Engine& engine);

    // Keeps `result` true as it goes, so that it still tells what is finished after an exception.
    void run(const ChaosPiece& piece, PieceResult& result);

private:
    Engine& engine;
    CUfunction kernel;
};

} // namespace pyre::cuda
