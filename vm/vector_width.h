// Which vector instructions the library's own loops use. The choice changes no bit.
#pragma once

namespace ash {

enum class VectorWidth { Baseline, Avx2, Avx512 };

// The widest that the processor has and PYRE_ISA allows.
VectorWidth vectorWidth();

#if defined(__x86_64__)
template <typename Body>
[[gnu::target("avx512f,avx512dq,avx2,fma"), gnu::flatten]] void withAvx512(const Body& body) {
    body();
}

template <typename Body>
[[gnu::target("avx2,fma"), gnu::flatten]] void withAvx2(const Body& body) {
    body();
}
#endif

// Runs plain loops, compiled for those instructions with all that they call.
template <typename Body>
void withWidestVectors(const Body& body) {
#if defined(__x86_64__)
    if (vectorWidth() == VectorWidth::Avx512)
        return withAvx512(body);
    if (vectorWidth() == VectorWidth::Avx2)
        return withAvx2(body);
#endif
    body();
}

} // namespace ash
