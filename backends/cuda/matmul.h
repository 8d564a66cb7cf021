#pragma once

#include "backends/cuda/engine.h"
#include "backends/cuda/matmul_plan.h"

#include <vector>

namespace pyre::cuda {

class Matmul {
public:
    // Chooses the kernel, which takes a small product with each where the card has both.
    explicit Matmul(Engine& engine);

    void run(const MatmulPiece& piece, uint64_t callId);

    // Which kernel was chosen, and why.
    const char* note() const { return choice; }

private:
    struct Kernel {
        CUfunction function = nullptr;
        unsigned tileRows = 0;
        unsigned sharedBytes = 0;
    };

    // Tells whether the tiles on the card are those of a piece's b.
    struct Residence {
        uint64_t callId = 0, generation = 0;
        const double* const* table = nullptr;
        const double* firstRow = nullptr;
        uint64_t stride = 0, k = 0, n = 0, depth = 0, columns = 0, tiles = 0;

        bool operator==(const Residence&) const = default;
    };

    struct Panel {
        unsigned lane;
        uint64_t strip;
        uint64_t top, rows, left, columns;
    };

    bool tensorKernelAgrees(const Kernel& tensor);
    void runPanel(const MatmulPiece& piece, const MatmulPlan& plan, const Panel& panel);
    CUdeviceptr tileOfB(const MatmulPiece& piece, const MatmulPlan& plan, const Panel& panel, uint64_t tile);
    void multiply(const Panel& panel, CUdeviceptr b, uint64_t depth, bool carry);
    void upload(unsigned lane, CUdeviceptr to, MatrixView<const double> from, uint64_t rows,
                uint64_t columns);
    void download(const MatmulPiece& piece, const Panel& panel);
    uint64_t rowsPerSlot(uint64_t pitch) const;

    Engine& engine;
    Kernel kernel;
    const char* choice = "matmul by fused multiply-adds";
    Residence residence;
    std::vector<uint64_t> residentTiles; // the tile in each place of the resident buffer
};

} // namespace pyre::cuda
