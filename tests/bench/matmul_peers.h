// The BLAS libraries. They are opened at run time, so that they can be missing and their settings can be made
// first. Each picks its own kernels, unless PYRE_ISA=avx2 holds all sides below AVX-512.
#pragma once

#include "matmul_answers.h"

#include <string>

namespace bench {

class Blas {
public:
    static Blas openBlas(unsigned threads);
    // From MKLROOT, the active conda environment, or the system's libraries.
    static Blas mkl(unsigned threads);

    bool found() const { return gemm && gemv; }
    // Its users call gemv for a vector, and that is the faster way.
    void multiply(Shape shape, const double* a, const double* b, double* c) const;

    const char* name;
    std::string description; // its version, and the kernels that it chose

private:
    Blas(const char* name, void* library);

    void (*gemm)(int, int, int, int, int, int, double, const double*, int, const double*, int, double,
                 double*, int) = nullptr;
    void (*gemv)(int, int, int, int, double, const double*, int, const double*, int, double, double*,
                 int) = nullptr;
};

} // namespace bench
