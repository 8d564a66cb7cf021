#include "backends/cuda/kernel_support.cuh"
#include "runtime/math/philox.h"

using namespace pyre::cuda;

namespace {

struct PairRisk {
    uint32_t even, odd;
};

// One run of Philox serves samples 2 * pair and 2 * pair + 1.
__device__ PairRisk riskOf(uint64_t pair, const MonteCarloArguments& arguments) {
    const pyre::PhiloxBlock words =
        pyre::philox({static_cast<uint32_t>(pair), static_cast<uint32_t>(pair >> 32), 0, 0}, arguments.seed);
    return {uint64_t{words[0]} * words[1] > arguments.bound, uint64_t{words[2]} * words[3] > arguments.bound};
}

} // namespace

extern "C" __global__ void __launch_bounds__(kGroupThreads) monte_carlo(const MonteCarloArguments arguments) {
    const uint64_t last = arguments.first + (arguments.count - 1);
    const uint64_t firstPair = arguments.first / 2;
    const auto pairs = static_cast<uint32_t>(last / 2 - firstPair + 1);
    const uint32_t thread = blockIdx.x * kGroupThreads + threadIdx.x;

    uint32_t risky = 0;
    for (uint32_t index = thread; index < pairs; index += gridDim.x * kGroupThreads) {
        const PairRisk risk = riskOf(firstPair + index, arguments);
        risky += risk.even + risk.odd;
    }
    // The loop counts whole pairs, so that it need not test for the ends. The thread that counted a sample
    // outside the range takes it back.
    if (thread == 0 && arguments.first % 2 == 1)
        risky -= riskOf(firstPair, arguments).even;
    if (thread == (pairs - 1) % (gridDim.x * kGroupThreads) && last % 2 == 0)
        risky -= riskOf(last / 2, arguments).odd;
    storeBlockSum(globalPointer<uint32_t>(arguments.counts), risky);
}
