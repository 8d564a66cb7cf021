// A block keeps one tile of c in registers, and walks along k through two buffers in shared memory: it
// fetches into one while it multiplies from the other.
//
// Nothing is padded with zeros, since fma(0, 0, -0) is +0. Steps past k are not taken. Rows and columns
// past the edge are computed from whatever shared memory holds, and never used.
#include "backends/cuda/kernel_support.cuh"

using namespace pyre::cuda;

namespace {

// Copies two elements from global to shared memory. From 8.0 on, it passes through no register and
// does not wait.
__device__ void fetchPair(double* to, const double* from) {
#if __CUDA_ARCH__ >= 800
    const auto sharedAddress = static_cast<uint32_t>(__cvta_generic_to_shared(to));
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(sharedAddress),
                 "l"(__cvta_generic_to_global(from))
                 : "memory");
#else
    *reinterpret_cast<double2*>(to) = *reinterpret_cast<const double2*>(from);
#endif
}

__device__ void awaitFetches() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

// Fetches the part of a Rows x Columns window that lies inside the matrix.
template <unsigned Columns, unsigned Rows, unsigned Pitch>
__device__ void fetchWindow(double (&to)[Rows][Pitch], const double* from, uint32_t pitch, uint32_t rowsLeft,
                            uint32_t columnsLeft) {
    constexpr unsigned kThreadsPerRow = Columns / 2;
    constexpr unsigned kRowsPerPass = kMatmulThreads / kThreadsPerRow;
    const uint32_t column = threadIdx.x % kThreadsPerRow * 2;
#pragma unroll
    for (unsigned pass = 0; pass < Rows / kRowsPerPass; ++pass) {
        const uint32_t row = threadIdx.x / kThreadsPerRow + pass * kRowsPerPass;
        if (row < rowsLeft && column < columnsLeft)
            fetchPair(&to[row][column], from + (row * pitch + column));
    }
}

// A thread's share of a tile: in each of 8 rows, 8 apart, `Pairs` pairs of neighbouring elements.
template <unsigned TileRows, unsigned Pairs, unsigned PairDistance>
struct RegisterTile {
    static constexpr unsigned kTileRows = TileRows;
    static constexpr unsigned kRows = 8;
    using Stage = MatmulStage<TileRows>;

    uint32_t firstRow, firstColumn;
    double2 sums[kRows][Pairs] = {};

    __device__ uint32_t row(unsigned i) const { return firstRow + i * 8; }
    __device__ uint32_t column(unsigned j) const { return firstColumn + j * PairDistance; }

    template <typename Visit>
    __device__ void forEachPair(Visit visit) {
#pragma unroll
        for (unsigned i = 0; i < kRows; ++i) {
#pragma unroll
            for (unsigned j = 0; j < Pairs; ++j)
                visit(row(i), column(j), sums[i][j]);
        }
    }

    __device__ void stepByFma(const Stage& stage, uint32_t p) {
        forEachPair([&](uint32_t row, uint32_t column, double2& sum) {
            const double a = stage.a[row][p];
            const double2 b = *reinterpret_cast<const double2*>(&stage.b[p][column]);
            sum = {fma(a, b.x, sum.x), fma(a, b.y, sum.y)};
        });
    }
};

struct FmaTile : RegisterTile<kFmaTileRows, 2, 32> {
    static constexpr unsigned kStride = 2;

    __device__ FmaTile() : RegisterTile{threadIdx.x / 16, threadIdx.x % 16 * 2} {}

    __device__ void step(const Stage& stage, uint32_t p) {
        stepByFma(stage, p);
        stepByFma(stage, p + 1);
    }
};

#if __CUDA_ARCH__ >= 800
// Four warps of 64x32, two by two. In a fragment, lane 4g + t holds a[g][t], b[t][g] and c[g][2t, 2t + 1].
struct TensorTile : RegisterTile<kTensorTileRows, 4, 8> {
    static constexpr unsigned kStride = 4;
    static constexpr unsigned kPairs = 4;

    __device__ static uint32_t g() { return threadIdx.x % kWarpSize / 4; }
    __device__ static uint32_t t() { return threadIdx.x % 4; }
    __device__ static uint32_t warpRow() { return threadIdx.x / kWarpSize / 2 * 64; }
    __device__ static uint32_t warpColumn() { return threadIdx.x / kWarpSize % 2 * 32; }

    __device__ TensorTile() : RegisterTile{warpRow() + g(), warpColumn() + 2 * t()} {}

    // Hopper reaches its full rate only with the 16-row shape, which Ampere lacks.
    __device__ static void multiply16x8x4(double2& upper, double2& lower, double aUpper, double aLower,
                                          double b) {
#if __CUDA_ARCH__ >= 900
        asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                     "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                     : "+d"(upper.x), "+d"(upper.y), "+d"(lower.x), "+d"(lower.y)
                     : "d"(aUpper), "d"(aLower), "d"(b));
#else
        const auto multiply8x8x4 = [b](double2& sum, double a) {
            asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                         : "+d"(sum.x), "+d"(sum.y)
                         : "d"(a), "d"(b));
        };
        multiply8x8x4(upper, aUpper);
        multiply8x8x4(lower, aLower);
#endif
    }

    __device__ void step(const Stage& stage, uint32_t p) {
        double b[kPairs];
#pragma unroll
        for (unsigned j = 0; j < kPairs; ++j)
            b[j] = stage.b[p + t()][warpColumn() + j * 8 + g()];
#pragma unroll
        for (unsigned i = 0; i < kRows; i += 2) {
            const double aUpper = stage.a[row(i)][p + t()];
            const double aLower = stage.a[row(i + 1)][p + t()];
#pragma unroll
            for (unsigned j = 0; j < kPairs; ++j)
                multiply16x8x4(sums[i][j], sums[i + 1][j], aUpper, aLower, b[j]);
        }
    }
};
#endif

template <typename Tile>
__device__ void multiplyTile(const MatmulArguments& arguments) {
    extern __shared__ double2 sharedMemory[];
    auto* stages = reinterpret_cast<typename Tile::Stage*>(sharedMemory);

    // Neighbouring blocks share their columns of b, the larger operand, which then comes from L2.
    const uint32_t top = blockIdx.x * Tile::kTileRows;
    const uint32_t left = blockIdx.y * kTileColumns;
    const uint32_t rowsLeft = arguments.m - top;
    const uint32_t columnsLeft = arguments.n - left;
    const double* a = globalPointer<double>(arguments.a) + top * arguments.aPitch;
    const double* b = globalPointer<double>(arguments.b) + left;
    double* c = globalPointer<double>(arguments.c) + (top * arguments.cPitch + left);

    const auto stageOf = [&](uint32_t p) -> auto& { return stages[p / kTileDepth % 2]; };
    const auto fetch = [&](uint32_t p) {
        fetchWindow<kTileDepth>(stageOf(p).a, a + p, arguments.aPitch, rowsLeft, arguments.k - p);
        fetchWindow<kTileColumns>(stageOf(p).b, b + p * arguments.bPitch, arguments.bPitch, arguments.k - p,
                                  columnsLeft);
    };
    Tile tile;
    const auto forEachPairOfC = [&](auto visit) {
        tile.forEachPair([&](uint32_t row, uint32_t column, double2& sum) {
            if (row < rowsLeft && column < columnsLeft)
                visit(*reinterpret_cast<double2*>(c + (row * arguments.cPitch + column)), sum);
        });
    };

    fetch(0);
    if (arguments.carry)
        forEachPairOfC([](const double2& stored, double2& sum) { sum = stored; });

    uint32_t done = 0;
#pragma unroll 1
    for (; done + kTileDepth <= arguments.k; done += kTileDepth) {
        // Past this barrier one buffer is full, and nobody still reads the other.
        awaitFetches();
        if (done + kTileDepth < arguments.k)
            fetch(done + kTileDepth);
#pragma unroll
        for (unsigned p = 0; p < kTileDepth; p += Tile::kStride)
            tile.step(stageOf(done), p);
    }
    awaitFetches();
#pragma unroll 1
    for (uint32_t p = 0; p < arguments.k - done; ++p)
        tile.stepByFma(stageOf(done), p);

    forEachPairOfC(
        [](double2& stored, const double2& sum) { stored = {withoutPayload(sum.x), withoutPayload(sum.y)}; });
}

} // namespace

extern "C" __global__ void __launch_bounds__(kMatmulThreads, 2) matmul_fma(const MatmulArguments arguments) {
    multiplyTile<FmaTile>(arguments);
}

#if __CUDA_ARCH__ >= 800
extern "C" __global__ void __launch_bounds__(kMatmulThreads, 2)
    matmul_tensor(const MatmulArguments arguments) {
    multiplyTile<TensorTile>(arguments);
}
#endif
