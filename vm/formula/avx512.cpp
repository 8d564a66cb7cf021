#include "base/intrinsics.h"

#define ASH_WIDE [[gnu::target("avx512f,avx512dq,avx2,fma")]] inline

namespace ash {
namespace {

struct Simd {
    using Doubles = double __attribute__((vector_size(64)));
    using Words = uint64_t __attribute__((vector_size(64)));
    using Mask = __mmask8;

    ASH_WIDE static Doubles broadcast(double x) { return _mm512_set1_pd(x); }
    ASH_WIDE static Doubles fma(Doubles a, Doubles b, Doubles c) { return _mm512_fmadd_pd(a, b, c); }
    ASH_WIDE static Doubles sqrt(Doubles x) { return _mm512_sqrt_pd(x); }
    ASH_WIDE static Doubles blend(Mask mask, Doubles yes, Doubles no) {
        return _mm512_mask_blend_pd(mask, no, yes);
    }
    ASH_WIDE static bool any(Mask mask) { return mask != 0; }
    ASH_WIDE static Mask equal(Words a, Words b) {
        return _mm512_cmpeq_epi64_mask(reinterpret_cast<__m512i>(a), reinterpret_cast<__m512i>(b));
    }

    template <int kRelation>
    ASH_WIDE static Mask compare(Doubles a, Doubles b) {
        return _mm512_cmp_pd_mask(a, b, kRelation);
    }

    template <int kDirection>
    ASH_WIDE static Doubles round(Doubles x) {
        return _mm512_roundscale_pd(x, kDirection | _MM_FROUND_NO_EXC);
    }
};

} // namespace
} // namespace ash

#include "vm/formula/vector_steps.h"

void ash::useAvx512(Steps& steps) {
    useVectors(steps);
}
