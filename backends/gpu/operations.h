// The loops that take a piece through a device. Call them inside Session::run(), which may call them again.
#pragma once

#include "backends/gpu/session.h"

namespace pyre::gpu {

void runMatmul(Session& session, const MatmulPiece& piece);
// Goes on from `result`, and keeps it true, so that it still tells what is finished after an exception.
void runChaos(Session& session, const ChaosPiece& piece, PieceResult& result);
void runMonteCarlo(Session& session, const MonteCarloPiece& piece, PieceResult& result);
KernelResult runKernel(Session& session, const KernelPiece& piece);

} // namespace pyre::gpu
