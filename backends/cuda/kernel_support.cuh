#pragma once

#include "backends/cuda/arguments.h"
#include "backends/gpu/layout.h"

namespace pyre::cuda {

using gpu::kGroupThreads;

constexpr unsigned kWarpSize = 32;

template <typename Element>
__device__ inline Element* globalPointer(uint64_t address) {
    return static_cast<Element*>(__cvta_global_to_generic(address));
}

// PTX leaves a NaN's payload open. This works on the bits, where no compiler may treat NaNs as alike.
__device__ inline double withoutPayload(double value) {
    const long long bits = __double_as_longlong(value);
    const bool isNan = (bits & 0x7FFFFFFFFFFFFFFF) > 0x7FF0000000000000;
    return __longlong_as_double(isNan ? 0x7FF8000000000000 : bits);
}

__device__ inline uint32_t warpSum(uint32_t value) {
#pragma unroll
    for (unsigned distance = kWarpSize / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(0xFFFFFFFF, value, distance);
    return value;
}

// Every thread of the block must call it, and the block's sum must fit 32 bits.
template <typename Count>
__device__ inline void storeBlockSum(Count* sumOfEachBlock, uint32_t value) {
    constexpr unsigned kWarps = kGroupThreads / kWarpSize;
    __shared__ uint32_t sums[kWarps];
    value = warpSum(value);
    if (threadIdx.x % kWarpSize == 0)
        sums[threadIdx.x / kWarpSize] = value;
    __syncthreads();
    if (threadIdx.x >= kWarpSize)
        return;
    value = warpSum(threadIdx.x < kWarps ? sums[threadIdx.x] : 0);
    if (threadIdx.x == 0)
        sumOfEachBlock[blockIdx.x] = value;
}

} // namespace pyre::cuda
