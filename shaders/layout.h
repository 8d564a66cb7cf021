// What the shaders and the backend must agree on. This file is both GLSL and C++.
#ifndef PYRE_SHADERS_LAYOUT_H
#define PYRE_SHADERS_LAYOUT_H

#ifdef __cplusplus
namespace pyre::shaders {
using uint = unsigned;
#endif

const uint kGroupSize = 256;
const uint kSharedBytes = 16384;

const uint kMatmulTile = 64;         // a group computes so many rows and columns of c
const uint kPairsPerInvocation = 64; // of Monte Carlo samples

// As in backends/gpu/layout.h.
const uint kGauges = 32;
const uint kSamplesPerSummingThread = 16;
const uint kNodeWords = 6;
const uint kGateWords = 6;
const uint kMeasuresAtOnce = 8;
const uint kCountGate = 0, kSumGate = 1;
const uint kSumStep = 1, kCollectStep = 2, kFoldStep = 3;
const uint kKeptWords = 0, kLackedRoom = 1, kFirstCell = 2;

// Methods to do one operation on doubles.
const uint kNative = 0;
const uint kSplit = 1; // fma only, from exact sums and products; for operands of moderate size
const uint kInteger = 2;

#ifdef __cplusplus
} // namespace pyre::shaders
#endif

#endif
