// Keeps 64 doubles alive in the 64 registers that each of 1024 threads can have.
extern "C" __global__ void __launch_bounds__(1024) spilling(volatile double* data) {
    constexpr int kCount = 64;
    double held[kCount];
#pragma unroll
    for (int i = 0; i < kCount; ++i)
        held[i] = data[i];
#pragma unroll
    for (int i = 0; i < kCount; ++i)
        data[i] = held[kCount - 1 - i];
}
