// Each operation cuts its piece into tasks, and those into calls of the kernels.
#pragma once

#include "backends/cpu/kernels.h"
#include "backends/cpu/panel_store.h"

namespace pyre::cpu {

struct Processor {
    const Kernels& kernels;
    PanelStore store = PanelStore::ofCacheSize();
    PanelStore wideStore = PanelStore::ofHugePages();
};

PieceResult compute(const MatmulPiece& piece, const RunContext& context, Processor& processor);
PieceResult compute(const ChaosPiece& piece, const RunContext& context, Processor& processor);
PieceResult compute(const MonteCarloPiece& piece, const RunContext& context, Processor& processor);
PieceResult compute(const CholeskyPiece& piece, const RunContext& context, Processor& processor);
PieceResult compute(const SolvePiece& piece, const RunContext& context, Processor& processor);

inline PieceResult resultOf(const Verdict& verdict) {
    return {.status = verdict.kind == Verdict::Kind::Cancelled ? PieceStatus::Cancelled : PieceStatus::Done,
            .verdict = verdict};
}

class Worker;

// On the worker's own thread, with each chain going on from the value in c. No size is 0.
void continueProduct(const MatmulPiece& piece, Processor& processor, Worker& worker);

KernelLoad loadKernel(const ir::Kernel& kernel, const std::string& target, std::string_view bytes,
                      CodeGenerator& generator);
KernelResult compute(const KernelPiece& piece, const RunContext& context, Processor& processor);

} // namespace pyre::cpu
