// What the host and the kernels must agree on. Each kernel takes one of these structs by value.
#pragma once

#include "backends/gpu/layout.h"

#include <cstdint>

namespace pyre::cuda {

// Part of the speed key: raise it when a change to the kernels or the transfers changes their speed.
constexpr int kKernelVersion = 1;

// Rows on the device have an even pitch, in elements, so that every access can be 16 bytes wide.
constexpr unsigned kPitchUnit = 2;

struct MatmulArguments {
    uint64_t a, b, c;
    uint32_t aPitch, bPitch, cPitch;
    uint32_t m, k, n;
    uint32_t carry; // nonzero continues the chains that c holds
};

constexpr unsigned kMatmulThreads = 128;
constexpr unsigned kTileColumns = 64;
constexpr unsigned kTileDepth = 16;
constexpr unsigned kFmaTileRows = 64;
constexpr unsigned kTensorTileRows = 128;

// One of a block's two buffers in shared memory. Four more elements a row put the 4x4 patch that half a
// warp reads on 16 different pairs of banks.
template <unsigned Rows>
struct alignas(16) MatmulStage {
    double a[Rows][kTileDepth + 4];
    double b[kTileDepth][kTileColumns + 4];
};

struct ChaosArguments {
    uint64_t input, output;
    uint64_t iterations;
    uint32_t count;
};

struct MonteCarloArguments {
    uint64_t counts;
    uint64_t first, bound, seed;
    uint32_t count; // at least 1
};

// See backends/gpu/layout.h.
struct TreeSumArguments {
    uint64_t results, returned;
    int64_t thresholdRank;
    uint32_t columns;
};

struct CudaReduceArguments {
    gpu::ReduceArguments common;
    uint64_t resident, results, returned;
};

} // namespace pyre::cuda
