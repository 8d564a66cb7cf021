// A block turns one column of its samples into one node of runtime/math/tree_sum.h.
#include "backends/cuda/kernel_support.cuh"

using namespace pyre::cuda;
using namespace pyre::gpu;

namespace {

constexpr int kThreadHeight = 4;
constexpr int kWarpHeight = kThreadHeight + 5;
constexpr int kBlockHeight = kWarpHeight + 3;
static_assert(1 << kThreadHeight == kSamplesPerSummingThread && 1 << kBlockHeight == kNodeSamples);

__device__ Node leaf(int64_t bits, int64_t thresholdRank) {
    const int64_t rank = rankOf(bits);
    const bool risky = rank > thresholdRank && rank < static_cast<int64_t>(kPlainNan);
    return {risky, __longlong_as_double(bits), 0, __longlong_as_double(risky ? bits : 0), rank, rank};
}

// Each has 2^height samples, and dividing by that is multiplying by its inverse.
__device__ Node joined(const Node& left, const Node& right, int height) {
    const double samples = 1 << height;
    const double gap = right.sum * (1 / samples) - left.sum * (1 / samples);
    return {left.risky + right.risky,
            left.sum + right.sum,
            (left.spread + right.spread) + (gap * gap) * (samples / 2),
            left.tailSum + right.tailSum,
            min(left.leastRank, right.leastRank),
            max(left.mostRank, right.mostRank)};
}

template <int Height>
__device__ Node nodeOf(const long long* numbers, uint32_t stride, int64_t thresholdRank) {
    if constexpr (Height == 0) {
        return leaf(__ldg(numbers), thresholdRank);
    } else {
        return joined(nodeOf<Height - 1>(numbers, stride, thresholdRank),
                      nodeOf<Height - 1>(numbers + (stride << (Height - 1)), stride, thresholdRank),
                      Height - 1);
    }
}

// Joins the nodes of neighbouring lanes. Lane 0 gets the result.
template <int From, int To>
__device__ Node acrossLanes(Node node) {
#pragma unroll
    for (int height = From; height < To; ++height) {
        const auto right = [&](auto value) {
            return __shfl_down_sync(0xFFFFFFFF, value, 1 << (height - From));
        };
        node = joined(node,
                      {right(static_cast<unsigned>(node.risky)), right(node.sum), right(node.spread),
                       right(node.tailSum), right(node.leastRank), right(node.mostRank)},
                      height);
    }
    return node;
}

} // namespace

extern "C" __global__ void __launch_bounds__(kGroupThreads) tree_sum(const TreeSumArguments arguments) {
    constexpr unsigned kWarps = kGroupThreads / kWarpSize;
    __shared__ Node ofWarps[kWarps];
    const auto* results = globalPointer<const uint64_t>(arguments.results);
    auto* returned = globalPointer<uint64_t>(arguments.returned);
    if (blockIdx.x == 0 && threadIdx.x < kGauges)
        returned[threadIdx.x] = results[threadIdx.x];

    const uint32_t columns = arguments.columns;
    const uint32_t row = (blockIdx.x / columns * kGroupThreads + threadIdx.x) * kSamplesPerSummingThread;
    const uint64_t* own = results + kGauges + row * columns + blockIdx.x % columns;
    const Node ofWarp = acrossLanes<kThreadHeight, kWarpHeight>(
        nodeOf<kThreadHeight>(reinterpret_cast<const long long*>(own), columns, arguments.thresholdRank));
    if (threadIdx.x % kWarpSize == 0)
        ofWarps[threadIdx.x / kWarpSize] = ofWarp;
    __syncthreads();
    if (threadIdx.x >= kWarpSize)
        return;
    const Node ofBlock = acrossLanes<kWarpHeight, kBlockHeight>(ofWarps[threadIdx.x % kWarps]);
    if (threadIdx.x == 0)
        reinterpret_cast<Node*>(returned + kGauges)[blockIdx.x] = ofBlock;
}
