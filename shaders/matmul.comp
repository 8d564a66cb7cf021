#version 450
#extension GL_GOOGLE_include_directive : require
// A group computes one tile of c. Slabs of a and b pass through shared memory, and each invocation keeps
// 4 x 4 chains in registers. All three matrices are dense and row-major.

#include "common.glsl"
#include "arithmetic.glsl"

layout(push_constant) uniform Arguments {
    uint firstGroup;
    uint m, k, n;
    uint resume; // 1 if the chains go on from `carried`, else 0
};

layout(std430, binding = 0) readonly buffer A { double a[]; };
layout(std430, binding = 1) readonly buffer B { double b[]; };
layout(std430, binding = 2) buffer Carried { double carried[]; }; // may be the same buffer as c
layout(std430, binding = 3) buffer C { uint64_t c[]; };

const uint kSide = 16; // invocations along each side of the tile
const uint kOwn = kMatmulTile / kSide;
const uint kSlab = 16;

shared double slabOfA[kMatmulTile][kSlab];
shared double slabOfB[kSlab][kMatmulTile];

void main() {
    const uint group = firstGroup + gl_WorkGroupID.x;
    const uint tilesAcross = (n + kMatmulTile - 1) / kMatmulTile;
    // An invocation's rows and columns lie kSide apart, so that neighbours touch neighbouring addresses.
    const uint x = gl_LocalInvocationIndex % kSide;
    const uint y = gl_LocalInvocationIndex / kSide;
    const uint firstRow = group / tilesAcross * kMatmulTile + y;
    const uint firstColumn = group % tilesAcross * kMatmulTile + x;

    // Past an edge, the last row or column is computed again and not stored.
    uint rows[kOwn], columns[kOwn];
    [[unroll]] for (uint i = 0; i < kOwn; ++i) {
        rows[i] = min(firstRow + i * kSide, m - 1);
        columns[i] = min(firstColumn + i * kSide, n - 1);
    }

    // Drivers fold a literal zero into what uses it, and lose the sign of a zero result.
    const double zero = fromWords(uvec2(resume));
    double sums[kOwn][kOwn];
    [[unroll]] for (uint i = 0; i < kOwn; ++i) {
        [[unroll]] for (uint j = 0; j < kOwn; ++j) {
            sums[i][j] = zero;
            if (resume != 0 && firstRow + i * kSide < m && firstColumn + j * kSide < n)
                sums[i][j] = carried[rows[i] * n + columns[j]];
        }
    }

    for (uint first = 0; first < k; first += kSlab) {
        [[unroll]] for (uint i = 0; i < kOwn; ++i) {
            slabOfA[y + i * kSide][x] = a[rows[i] * k + min(first + x, k - 1)];
            slabOfB[y][x + i * kSide] = b[min(first + y, k - 1) * n + columns[i]];
        }
        barrier();
        // The last slab is cut short. Padding it with zeros would turn a sum of -0 into +0.
        const uint depth = min(kSlab, k - first);
        for (uint p = 0; p < depth; ++p) {
            double right[kOwn];
            [[unroll]] for (uint j = 0; j < kOwn; ++j)
                right[j] = slabOfB[p][x + j * kSide];
            [[unroll]] for (uint i = 0; i < kOwn; ++i) {
                const double left = slabOfA[y + i * kSide][p];
                [[unroll]] for (uint j = 0; j < kOwn; ++j)
                    sums[i][j] = exactFma(left, right[j], sums[i][j]);
            }
        }
        barrier();
    }

    [[unroll]] for (uint i = 0; i < kOwn; ++i) {
        [[unroll]] for (uint j = 0; j < kOwn; ++j) {
            if (firstRow + i * kSide < m && firstColumn + j * kSide < n)
                c[rows[i] * n + columns[j]] = withoutPayload(doubleBitsToUint64(sums[i][j]));
        }
    }
}
