#include "backends/cuda/kernel_support.cuh"

using namespace pyre::cuda;

// After one step x is positive, and there each rounded operation is monotonic. So the sequence cannot
// cycle: it reaches a fixed point, in a few dozen steps, however many iterations were asked for.
extern "C" __global__ void __launch_bounds__(kGroupThreads) chaos(const ChaosArguments arguments) {
    const uint32_t index = blockIdx.x * kGroupThreads + threadIdx.x;
    uint32_t steps = 0;
    if (index < arguments.count) {
        double x = globalPointer<double>(arguments.input)[index];
        bool moving = true;
        while (moving && steps < arguments.iterations) {
            const double next = withoutPayload(sqrt(fabs(x) + 1) * 0.99999 + 0.00001);
            moving = __double_as_longlong(next) != __double_as_longlong(x);
            x = next;
            ++steps;
        }
        globalPointer<double>(arguments.output)[index] = withoutPayload(x);
    }
    storeBlockSum(globalPointer<uint64_t>(arguments.output) + arguments.count, steps);
}
