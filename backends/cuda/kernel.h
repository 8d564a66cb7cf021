// Users' kernels, as PTX that the driver compiles for the card.
#pragma once

#include "backends/cuda/engine.h"
#include "backends/gpu/shelf.h"

namespace pyre::cuda {

CodeTarget kernelTarget();

std::shared_ptr<gpu::Program> makeProgram(const Card& card, const ir::Kernel& kernel, std::string_view ptx);

class Kernels {
public:
    explicit Kernels(Engine& engine) : engine(engine) {}

    // Compiles on first use. Safe beside a running piece, on any thread that has the context current.
    CUfunction entryOf(gpu::Program& program);

    KernelResult run(const KernelPiece& piece, uint64_t callId);

private:
    class Launcher;

    struct Compiled {
        Context::Module module;
        CUfunction entry;
    };

    // Whose data is at the start of the workspace's resident buffer.
    struct Residence {
        uint64_t callId = 0, generation = 0;

        bool operator==(const Residence&) const = default;
    };

    CUfunction treeSum();

    Engine& engine;
    CUfunction treeSumEntry = nullptr;
    gpu::Shelf<Compiled> compiled;
    Residence residence;
};

} // namespace pyre::cuda
