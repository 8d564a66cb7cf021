#include "base/intrinsics.h"

#define ASH_WIDE [[gnu::target("avx2,fma")]] inline

namespace ash {
namespace {

struct Simd {
    using Doubles = double __attribute__((vector_size(32)));
    using Words = uint64_t __attribute__((vector_size(32)));
    using Mask = int64_t __attribute__((vector_size(32)));

    ASH_WIDE static Doubles broadcast(double x) { return _mm256_set1_pd(x); }
    ASH_WIDE static Doubles fma(Doubles a, Doubles b, Doubles c) { return _mm256_fmadd_pd(a, b, c); }
    ASH_WIDE static Doubles sqrt(Doubles x) { return _mm256_sqrt_pd(x); }
    ASH_WIDE static Doubles blend(Mask mask, Doubles yes, Doubles no) {
        return _mm256_blendv_pd(no, yes, reinterpret_cast<Doubles>(mask));
    }
    ASH_WIDE static bool any(Mask mask) { return _mm256_movemask_pd(reinterpret_cast<Doubles>(mask)) != 0; }
    ASH_WIDE static Mask equal(Words a, Words b) { return reinterpret_cast<Mask>(a == b); }

    template <int kRelation>
    ASH_WIDE static Mask compare(Doubles a, Doubles b) {
        return reinterpret_cast<Mask>(_mm256_cmp_pd(a, b, kRelation));
    }

    template <int kDirection>
    ASH_WIDE static Doubles round(Doubles x) {
        return _mm256_round_pd(x, kDirection | _MM_FROUND_NO_EXC);
    }
};

} // namespace
} // namespace ash

#include "vm/formula/vector_steps.h"

void ash::useAvx2(Steps& steps) {
    useVectors(steps);
}
