// Checks a C caller's arguments. Each function throws a Failure that names the one at fault.
#pragma once

#include "runtime/backend/backend.h"
#include "runtime/execution/runtime.h"

namespace pyre {

Request matmulRequest(const MatmulPiece& product, const pyre_options* options);
Request chaosRequest(const ChaosPiece& chaos, const pyre_options* options);
Request monteCarloRequest(uint64_t iterations, double threshold, uint64_t seed, const pyre_options* options);
Request choleskyRequest(const CholeskyPiece& problem, const pyre_options* options);
Request solveRequest(const SolvePiece& system, const pyre_options* options);

KernelRequest kernelRequest(const pyre_kernel_call* call, const pyre_reduction* reduction,
                            const pyre_options* options);

// The answer to a Monte Carlo request that is settled.
uint64_t settledRisky(uint64_t iterations, double threshold);

Work matmulWork(uint64_t m, uint64_t k, uint64_t n);
Work monteCarloWork(uint64_t iterations);

void requirePointer(const void* pointer, const char* name);

// A caller's struct may be of this release or a later one.
void requireSize(size_t size, size_t least, const char* name);

} // namespace pyre
