// Every AArch64 processor has NEON, so nothing here needs a wider target.
#include "backends/cpu/kernels/table.h"

#include <arm_neon.h>

namespace pyre::cpu {
namespace {

struct Neon {
    using Vector = float64x2_t;
    static constexpr uint64_t kLanes = 2;
    static constexpr uint64_t kTileVectors = 4;
    static constexpr bool kLowTiles = false;

    static Vector broadcast(double value) { return vdupq_n_f64(value); }
    static Vector load(const double* from) { return vld1q_f64(from); }
    static void store(double* to, Vector value) { vst1q_f64(to, value); }
    static Vector loadFirst(const double* from, uint64_t count) {
        return count == kLanes ? load(from) : broadcast(*from);
    }
    static void storeFirst(double* to, Vector value, uint64_t count) {
        if (count == kLanes)
            store(to, value);
        else
            *to = value[0];
    }
    static Vector fma(Vector a, Vector b, Vector c) { return vfmaq_f64(c, a, b); }
    static Vector sqrt(Vector value) { return vsqrtq_f64(value); }
    static Vector abs(Vector value) { return vabsq_f64(value); }
    // A comparison yields -1 for true.
    static uint64_t countDifferent(Vector a, Vector b) {
        return kLanes + vaddvq_u64(vceqq_u64(vreinterpretq_u64_f64(a), vreinterpretq_u64_f64(b)));
    }

    static constexpr uint64_t kNarrowColumns = 1;
    static constexpr uint64_t kNarrowVectors = 4;
    static constexpr bool kLagsRows = true;
    static constexpr uint64_t kTransposedColumns = 2;

    static Vector loadColumn(const double* const* rows, uint64_t p) { return Vector{rows[0][p], rows[1][p]}; }
    static void loadTransposed(const double* const* rows, uint64_t p, Vector* columns) {
        const Vector upper = load(rows[0] + p);
        const Vector lower = load(rows[1] + p);
        columns[0] = vzip1q_f64(upper, lower);
        columns[1] = vzip2q_f64(upper, lower);
    }

    using Words = uint32x4_t;
    using Counts = uint64x2_t;
    static constexpr uint64_t kWordLanes = 4;
    static constexpr uint64_t kPhiloxVectors = 2;

    static Counts firstProducts(Words a, Words b) { return vmull_u32(vget_low_u32(a), vget_low_u32(b)); }

    static Words broadcastWord(uint32_t value) { return vdupq_n_u32(value); }
    static Words countingFrom(uint32_t first) { return broadcastWord(first) + Words{0, 1, 2, 3}; }
    static Words xor3(Words a, Words b, Words c) { return a ^ (b ^ c); }
    static Words multiplyWide(Words a, Words b, Words& low) {
        const Words first = vreinterpretq_u32_u64(firstProducts(a, b));
        const Words second = vreinterpretq_u32_u64(vmull_high_u32(a, b));
        low = vuzp1q_u32(first, second);
        return vuzp2q_u32(first, second);
    }
    static Counts countAbove(Counts counts, Words a, Words b, uint64_t bound) {
        const Counts bounds = vdupq_n_u64(bound);
        return counts - vcgtq_u64(firstProducts(a, b), bounds) - vcgtq_u64(vmull_high_u32(a, b), bounds);
    }
    static uint64_t total(Counts counts) { return vaddvq_u64(counts); }
};

} // namespace

constinit const Kernels kNeonKernels = kernelsOf<Neon>("neon");

} // namespace pyre::cpu
