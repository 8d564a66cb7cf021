// The innermost loops, of which each instruction set has its own copy. Blocking, threads and progress are
// written once, outside them.
//
// No file is compiled with -mavx2 or the like: the linker could then keep a wide copy of a shared inline
// function for every caller. Instead, a file in kernels/ includes this header first and widens only what
// follows it. So this header includes all that the kernels need, and they include nothing else.
#pragma once

#include "runtime/backend/backend.h"
#include "runtime/backend/tally.h"
#include "runtime/math/philox.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#define PYRE_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define PYRE_BEGIN_TARGET(features)                                                                          \
    PYRE_PRAGMA(clang attribute push([[gnu::target(features)]], apply_to = function))
#define PYRE_END_TARGET PYRE_PRAGMA(clang attribute pop)
#else
#define PYRE_BEGIN_TARGET(features) PYRE_PRAGMA(GCC push_options) PYRE_PRAGMA(GCC target(features))
#define PYRE_END_TARGET PYRE_PRAGMA(GCC pop_options)
#endif

// For loops over arrays of vectors, which stay in registers only if every index is a constant.
#define PYRE_UNROLL _Pragma("GCC unroll 16")

namespace pyre::cpu {

constexpr uint64_t kTileRows = 6;
constexpr uint64_t kMostUnpackedDepth = 128;
constexpr uint64_t kMostNarrowElements = 2048;

// The matmul kernels take a block of a product. With `resume`, each chain goes on from the value in c.
struct PackedKernels {
    uint64_t tileRows = 0;
    uint64_t panelColumns = 0; // the width of a register tile
    // Copies b into panels, each of k rows by up to panelColumns. `panels` is aligned to a vector.
    void (*pack)(const MatmulPiece& block, double* panels) = nullptr;
    void (*multiply)(const MatmulPiece& block, const double* panels, bool resume) = nullptr;

    bool exists() const { return tileRows > 0; }
};

struct Kernels {
    const char* name;

    PackedKernels packed;
    PackedKernels low;      // of matmul_low.h, or empty
    uint64_t narrowColumns; // the most that multiplyNarrow takes
    // Reads b where it lies, and prefetches it if it is `distant`. k is at most kMostUnpackedDepth.
    void (*multiplyUnpacked)(const MatmulPiece& block, bool distant, bool resume);
    // k * n is at most kMostNarrowElements.
    void (*multiplyNarrow)(const MatmulPiece& block, bool resume);

    // Returns the steps taken.
    uint64_t (*chaos)(const ChaosPiece& piece);

    uint64_t samplesPerVector;
    // Returns the risky samples. `first` and `count` are multiples of samplesPerVector, and all the
    // samples' counters have the same high word.
    uint64_t (*monteCarlo)(const MonteCarloPiece& piece);

    TileKernels tiles;
};

extern const Kernels kPortableKernels;
#if defined(__x86_64__)
extern const Kernels kAvx2Kernels;
extern const Kernels kAvx512Kernels;
#elif defined(__aarch64__)
extern const Kernels kNeonKernels;
#endif

} // namespace pyre::cpu
