#include "matmul_peak.h"

#include "side_by_side.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace bench {
namespace {

constexpr long kSteps = 1 << 17;
constexpr int kPiecesPerThread = 16;

// In assembly, so that the compiler can neither drop a chain nor spill one. Each has enough chains to hide
// the latency, and starts them at zero, where they stay.
#if defined(__x86_64__)
constexpr int kChains = 12;

#define FMA_LOOP(kind)                                                                                       \
    long steps = kSteps;                                                                                     \
    asm volatile("vzeroall\n"                                                                                \
                 "1: .irp i,0,1,2,3,4,5,6,7,8,9,10,11\n"                                                     \
                 "vfmadd231pd %%" kind "12, %%" kind "13, %%" kind "\\i\n"                                   \
                 ".endr\n"                                                                                   \
                 "dec %0\n"                                                                                  \
                 "jnz 1b\n"                                                                                  \
                 "vzeroupper"                                                                                \
                 : "+r"(steps)::"cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",        \
                   "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15")

void loopWithAvx2() {
    FMA_LOOP("ymm");
}

void loopWithAvx512() {
    FMA_LOOP("zmm");
}
#elif defined(__aarch64__)
constexpr int kChains = 16;

void loopWithNeon() {
    long steps = kSteps;
    asm volatile(".irp i,0,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
                 "movi v\\i\\().2d, 0\n"
                 ".endr\n"
                 "1: .irp i,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
                 "fmla v\\i\\().2d, v0.2d, v0.2d\n"
                 ".endr\n"
                 "subs %0, %0, 1\n"
                 "b.ne 1b"
                 : "+r"(steps)::"cc", "v0", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24",
                   "v25", "v26", "v27", "v28", "v29", "v30", "v31");
}
#else
constexpr int kChains = 0;
#endif

// Pieces go to whichever thread is free, so that a slow or late one does not lower the peak.
[[maybe_unused]] Peak peakOf(const char* instructionSet, int lanes, void (*loop)(), unsigned threads) {
    const int pieces = kPiecesPerThread * static_cast<int>(threads);
    const auto call = [=] {
#pragma omp parallel for num_threads(threads) schedule(dynamic)
        for (int piece = 0; piece < pieces; ++piece)
            loop();
    };
    return {instructionSet,
            2.0 * lanes * kChains * kSteps * pieces / std::ranges::min(timeInRounds({call})[0])};
}

} // namespace

Peak measurePeak([[maybe_unused]] unsigned threads) {
    const char* setting = std::getenv("PYRE_ISA");
    const std::string_view highest = setting ? setting : "";
    if (highest == "portable")
        return {"portable"};
#if defined(__x86_64__)
    if (highest != "avx2" && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
        return peakOf("avx512", 8, loopWithAvx512, threads);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return peakOf("avx2", 4, loopWithAvx2, threads);
#elif defined(__aarch64__)
    return peakOf("neon", 2, loopWithNeon, threads);
#endif
    return {"portable"};
}

} // namespace bench
