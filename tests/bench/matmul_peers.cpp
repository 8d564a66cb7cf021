#include "matmul_peers.h"

#include <cstdlib>
#include <dlfcn.h>
#include <link.h>
#include <string_view>

namespace bench {
namespace {

template <typename Function>
Function* find(void* library, const char* name) {
    return library ? reinterpret_cast<Function*>(dlsym(library, name)) : nullptr;
}

bool heldToAvx2() {
#ifdef __x86_64__
    const char* isa = std::getenv("PYRE_ISA");
    return isa && std::string_view(isa) == "avx2" && __builtin_cpu_supports("avx512f");
#else
    return false;
#endif
}

void* openMkl() {
    for (const char* variable : {"MKLROOT", "CONDA_PREFIX"}) {
        const char* root = std::getenv(variable);
        if (void* library =
                root ? dlopen((root + std::string("/lib/libmkl_rt.so")).c_str(), RTLD_NOW) : nullptr)
            return library;
    }
    return dlopen("libmkl_rt.so", RTLD_NOW);
}

// MKL names its choice of kernels and of threads only by the libraries that it loads.
std::string loadedMklLibraries() {
    std::string names;
    dl_iterate_phdr(
        [](dl_phdr_info* object, size_t, void* text) {
            const std::string_view path = object->dlpi_name;
            if (const size_t at = path.rfind("/libmkl_"); at != std::string_view::npos) {
                const std::string_view name = path.substr(at + 4);
                static_cast<std::string*>(text)->append(" ").append(name.substr(0, name.find('.')));
            }
            return 0;
        },
        &names);
    return names;
}

} // namespace

Blas::Blas(const char* name, void* library)
    : name(name), description("skipped, as it is not installed"),
      gemm(find<std::remove_pointer_t<decltype(gemm)>>(library, "cblas_dgemm")),
      gemv(find<std::remove_pointer_t<decltype(gemv)>>(library, "cblas_dgemv")) {}

Blas Blas::openBlas(unsigned threads) {
    unsetenv("OPENBLAS_CORETYPE");
    unsetenv("OPENBLAS_L2_SIZE");
    if (heldToAvx2())
        setenv("OPENBLAS_CORETYPE", "Haswell", 1);
    setenv("OPENBLAS_NUM_THREADS", std::to_string(threads).c_str(), 1);
    void* library = dlopen("libopenblas.so.0", RTLD_NOW);
    Blas blas("OpenBLAS", library);
    if (const auto config = find<const char*()>(library, "openblas_get_config"))
        blas.description = config();
    return blas;
}

Blas Blas::mkl(unsigned threads) {
    if (heldToAvx2())
        setenv("MKL_ENABLE_INSTRUCTIONS", "AVX2", 1);
    setenv("MKL_NUM_THREADS", std::to_string(threads).c_str(), 1);
    // As in any program that uses GCC's OpenMP, since two runtimes in one process mix their symbols.
    setenv("MKL_THREADING_LAYER", "GNU", 0);
    void* library = openMkl();
    Blas blas("MKL", library);
    const auto version = find<void(char*, int)>(library, "MKL_Get_Version_String");
    if (!blas.found() || !version)
        return blas;
    constexpr int kSize = 64; // enough to make it load its kernels
    const std::vector<double> zeros(size_t{kSize} * kSize);
    std::vector<double> product(zeros.size());
    blas.multiply({kSize, kSize, kSize}, zeros.data(), zeros.data(), product.data());
    char text[256] = {};
    version(text, sizeof text - 1);
    const std::string whole = text;
    blas.description = whole.substr(0, whole.find(" for ")) + ", with" + loadedMklLibraries();
    return blas;
}

void Blas::multiply(Shape shape, const double* a, const double* b, double* c) const {
    constexpr int kRowMajor = 101;
    constexpr int kAsIs = 111;
    constexpr int kTransposed = 112;
    const auto [m, k, n] = shape;
    if (n == 1)
        gemv(kRowMajor, kAsIs, m, k, 1, a, k, b, 1, 0, c, 1);
    else if (m == 1)
        gemv(kRowMajor, kTransposed, k, n, 1, b, n, a, 1, 0, c, 1);
    else
        gemm(kRowMajor, kAsIs, kAsIs, m, n, k, 1, a, k, b, n, 0, c, n);
}

} // namespace bench
