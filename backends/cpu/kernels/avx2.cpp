#include "backends/cpu/kernels.h"

#include <immintrin.h>

PYRE_BEGIN_TARGET("avx2,fma,popcnt")

#include "backends/cpu/kernels/table.h"

namespace pyre::cpu {
namespace {

struct Avx2 {
    using Vector = __m256d;
    static constexpr uint64_t kLanes = 4;
    static constexpr uint64_t kTileVectors = 2;
    static constexpr bool kLowTiles = true;

    static __m256i laneNumbers() { return _mm256_setr_epi64x(0, 1, 2, 3); }

    static Vector broadcast(double value) { return _mm256_set1_pd(value); }
    static Vector load(const double* from) { return _mm256_loadu_pd(from); }
    static void store(double* to, Vector value) { _mm256_storeu_pd(to, value); }
    static Vector loadFirst(const double* from, uint64_t count) {
        return _mm256_maskload_pd(
            from, _mm256_cmpgt_epi64(_mm256_set1_epi64x(static_cast<int64_t>(count)), laneNumbers()));
    }
    // A masked store takes dozens of cycles on AMD processors.
    static void storeFirst(double* to, Vector value, uint64_t count) {
        if (count == kLanes)
            return store(to, value);
        __m128d half = _mm256_castpd256_pd128(value);
        if (count >= 2) {
            _mm_storeu_pd(to, half);
            half = _mm256_extractf128_pd(value, 1);
        }
        if (count != 2)
            _mm_store_sd(to + count - 1, half);
    }
    static Vector fma(Vector a, Vector b, Vector c) { return _mm256_fmadd_pd(a, b, c); }
    static Vector sqrt(Vector value) { return _mm256_sqrt_pd(value); }
    static Vector abs(Vector value) { return _mm256_andnot_pd(broadcast(-0.0), value); }
    static uint64_t countDifferent(Vector a, Vector b) {
        const __m256i equal = _mm256_cmpeq_epi64(_mm256_castpd_si256(a), _mm256_castpd_si256(b));
        return kLanes - __builtin_popcount(_mm256_movemask_pd(_mm256_castsi256_pd(equal)));
    }

    // The low tile needs every register. Left to itself, GCC moves the sums around and spills some.
    [[gnu::always_inline]] static void accumulateLowTile(Vector (&sums)[4][3], const double* const (&a)[4],
                                                         uint64_t p, const double* b) {
#define PYRE_ROW(row, first, second, third)                                                                  \
    "vbroadcastsd 8*\\step(%" #row ",%16,8), %%ymm15\n"                                                      \
    "vfmadd231pd %%ymm12, %%ymm15, %" #first "\n"                                                            \
    "vfmadd231pd %%ymm13, %%ymm15, %" #second "\n"                                                           \
    "vfmadd231pd %%ymm14, %%ymm15, %" #third "\n"
        // clang-format off
        asm(".irp step,0,1,2,3,4,5,6,7\n"
            "vmovupd 96*\\step(%17), %%ymm12\n"
            "vmovupd 96*\\step+32(%17), %%ymm13\n"
            "vmovupd 96*\\step+64(%17), %%ymm14\n"
            PYRE_ROW(12, 0, 1, 2) PYRE_ROW(13, 3, 4, 5) PYRE_ROW(14, 6, 7, 8) PYRE_ROW(15, 9, 10, 11)
            ".endr"
            : "+x"(sums[0][0]), "+x"(sums[0][1]), "+x"(sums[0][2]), "+x"(sums[1][0]), "+x"(sums[1][1]), "+x"(sums[1][2]),
              "+x"(sums[2][0]), "+x"(sums[2][1]), "+x"(sums[2][2]), "+x"(sums[3][0]), "+x"(sums[3][1]), "+x"(sums[3][2])
            : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(p), "r"(b)
            : "xmm12", "xmm13", "xmm14", "xmm15", "memory");
        // clang-format on
#undef PYRE_ROW
    }

    static constexpr uint64_t kNarrowColumns = 3;
    static constexpr uint64_t kNarrowVectors = 3;
    static constexpr bool kLagsRows = false;
    static constexpr uint64_t kTransposedColumns = 2;

    static Vector loadColumn(const double* const* rows, uint64_t p) {
        return _mm256_setr_pd(rows[0][p], rows[1][p], rows[2][p], rows[3][p]);
    }
    static void loadTransposed(const double* const* rows, uint64_t p, Vector* columns) {
        const Vector rows02 = _mm256_loadu2_m128d(rows[2] + p, rows[0] + p);
        const Vector rows13 = _mm256_loadu2_m128d(rows[3] + p, rows[1] + p);
        columns[0] = _mm256_unpacklo_pd(rows02, rows13);
        columns[1] = _mm256_unpackhi_pd(rows02, rows13);
    }

    // A word is the low half of a 64-bit lane. Multiplication ignores the high half, so it may hold anything.
    using Words = __m256i;
    using Counts = __m256i;
    static constexpr uint64_t kWordLanes = 4;
    static constexpr uint64_t kPhiloxVectors = 3;

    static Words broadcastWord(uint32_t value) { return _mm256_set1_epi64x(value); }
    static Words countingFrom(uint32_t first) { return broadcastWord(first) + laneNumbers(); }
    static Words xor3(Words a, Words b, Words c) { return a ^ (b ^ c); }
    static Words multiplyWide(Words a, Words b, Words& low) {
        low = _mm256_mul_epu32(a, b);
        return _mm256_shuffle_epi32(low, 0xB1);
    }
    // The only comparison is signed, so both sides have their top bit flipped. It yields -1 for true.
    static Counts countAbove(Counts counts, Words a, Words b, uint64_t bound) {
        const __m256i top = _mm256_set1_epi64x(std::numeric_limits<int64_t>::min());
        return counts - _mm256_cmpgt_epi64(_mm256_mul_epu32(a, b) ^ top,
                                           _mm256_set1_epi64x(static_cast<int64_t>(bound)) ^ top);
    }
    static uint64_t total(Counts counts) { return counts[0] + counts[1] + counts[2] + counts[3]; }
};

} // namespace

constinit const Kernels kAvx2Kernels = kernelsOf<Avx2>("avx2");

} // namespace pyre::cpu

PYRE_END_TARGET
