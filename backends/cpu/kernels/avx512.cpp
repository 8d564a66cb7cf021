#include "backends/cpu/kernels.h"

#include "base/intrinsics.h"

PYRE_BEGIN_TARGET("avx512f,avx512dq,avx2,fma,popcnt")

#include "backends/cpu/kernels/table.h"

namespace pyre::cpu {
namespace {

struct Avx512 {
    using Vector = __m512d;
    static constexpr uint64_t kLanes = 8;
    static constexpr uint64_t kTileVectors = 4;
    static constexpr bool kLowTiles = false;

    static __mmask8 firstLanes(uint64_t count) { return static_cast<__mmask8>((1U << count) - 1); }

    static Vector broadcast(double value) { return _mm512_set1_pd(value); }
    static Vector load(const double* from) { return _mm512_loadu_pd(from); }
    static void store(double* to, Vector value) { _mm512_storeu_pd(to, value); }
    static Vector loadFirst(const double* from, uint64_t count) {
        return _mm512_maskz_loadu_pd(firstLanes(count), from);
    }
    static void storeFirst(double* to, Vector value, uint64_t count) {
        _mm512_mask_storeu_pd(to, firstLanes(count), value);
    }
    static Vector fma(Vector a, Vector b, Vector c) { return _mm512_fmadd_pd(a, b, c); }
    static Vector sqrt(Vector value) { return _mm512_sqrt_pd(value); }
    static Vector abs(Vector value) { return _mm512_abs_pd(value); }
    static uint64_t countDifferent(Vector a, Vector b) {
        return __builtin_popcount(_mm512_cmpneq_epi64_mask(_mm512_castpd_si512(a), _mm512_castpd_si512(b)));
    }

    static constexpr uint64_t kNarrowColumns = 8;
    static constexpr uint64_t kNarrowVectors = 2;
    static constexpr bool kLagsRows = true;
    static constexpr uint64_t kTransposedColumns = 4;

    static Vector loadColumn(const double* const* rows, uint64_t p) {
        return _mm512_setr_pd(rows[0][p], rows[1][p], rows[2][p], rows[3][p], rows[4][p], rows[5][p],
                              rows[6][p], rows[7][p]);
    }
    static Vector loadHalves(const double* low, const double* high) {
        return _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu_pd(low)), _mm256_loadu_pd(high), 1);
    }
    static void loadTransposed(const double* const* rows, uint64_t p, Vector* columns) {
        const Vector rows02 = loadHalves(rows[0] + p, rows[2] + p);
        const Vector rows13 = loadHalves(rows[1] + p, rows[3] + p);
        const Vector rows46 = loadHalves(rows[4] + p, rows[6] + p);
        const Vector rows57 = loadHalves(rows[5] + p, rows[7] + p);
        const Vector evenUpper = _mm512_unpacklo_pd(rows02, rows13);
        const Vector oddUpper = _mm512_unpackhi_pd(rows02, rows13);
        const Vector evenLower = _mm512_unpacklo_pd(rows46, rows57);
        const Vector oddLower = _mm512_unpackhi_pd(rows46, rows57);
        columns[0] = _mm512_shuffle_f64x2(evenUpper, evenLower, 0x88);
        columns[1] = _mm512_shuffle_f64x2(oddUpper, oddLower, 0x88);
        columns[2] = _mm512_shuffle_f64x2(evenUpper, evenLower, 0xDD);
        columns[3] = _mm512_shuffle_f64x2(oddUpper, oddLower, 0xDD);
    }

    // A word is the low half of a 64-bit lane. Multiplication ignores the high half, so it may hold anything.
    using Words = __m512i;
    using Counts = __m512i;
    static constexpr uint64_t kWordLanes = 8;
    static constexpr uint64_t kPhiloxVectors = 4;

    static Words broadcastWord(uint32_t value) { return _mm512_set1_epi64(value); }
    static Words countingFrom(uint32_t first) {
        return broadcastWord(first) + _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7);
    }
    static Words xor3(Words a, Words b, Words c) { return _mm512_ternarylogic_epi64(a, b, c, 0x96); }
    static Words multiplyWide(Words a, Words b, Words& low) {
        low = _mm512_mul_epu32(a, b);
        return _mm512_shuffle_epi32(low, _MM_PERM_CDAB);
    }
    static Counts countAbove(Counts counts, Words a, Words b, uint64_t bound) {
        const __mmask8 above =
            _mm512_cmpgt_epu64_mask(_mm512_mul_epu32(a, b), _mm512_set1_epi64(static_cast<int64_t>(bound)));
        return _mm512_mask_add_epi64(counts, above, counts, _mm512_set1_epi64(1));
    }
    static uint64_t total(Counts counts) { return _mm512_reduce_add_epi64(counts); }
};

} // namespace

constinit const Kernels kAvx512Kernels = kernelsOf<Avx512>("avx512");

} // namespace pyre::cpu

PYRE_END_TARGET
