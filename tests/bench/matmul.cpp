// pyre_matmul_strided beside OpenBLAS. Arguments pick shapes, as N or MxKxN.
#include "matmul_answers.h"
#include "side_by_side.h"

#include <pyre.h>

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <random>
#include <string>
#include <vector>

namespace {

using bench::Shape;

// Opened at run time, so that it can be missing and its settings can be made first.
class OpenBlas {
public:
    explicit OpenBlas(unsigned threads) {
        unsetenv("OPENBLAS_CORETYPE");
        unsetenv("OPENBLAS_L2_SIZE");
        const char* isa = std::getenv("PYRE_ISA");
        if (isa && std::string(isa) == "avx2")
            setenv("OPENBLAS_CORETYPE", "Haswell", 1); // like against like
        setenv("OPENBLAS_NUM_THREADS", std::to_string(threads).c_str(), 1);
        void* library = dlopen("libopenblas.so.0", RTLD_NOW);
        if (!library)
            return;
        gemm = reinterpret_cast<decltype(gemm)>(dlsym(library, "cblas_dgemm"));
        gemv = reinterpret_cast<decltype(gemv)>(dlsym(library, "cblas_dgemv"));
        config = reinterpret_cast<decltype(config)>(dlsym(library, "openblas_get_config"));
    }

    bool found() const { return gemm && gemv && config; }
    const char* description() const {
        return found() ? config() : "OpenBLAS: skipped, as it is not installed";
    }

    // Its users call gemv for a vector, and that is the faster way.
    void multiply(Shape shape, const double* a, const double* b, double* c) const {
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

private:
    void (*gemm)(int, int, int, int, int, int, double, const double*, int, const double*, int, double,
                 double*, int) = nullptr;
    void (*gemv)(int, int, int, int, double, const double*, int, const double*, int, double, double*,
                 int) = nullptr;
    const char* (*config)() = nullptr;
};

bool measure(Shape shape, const OpenBlas& peer, unsigned threads) {
    const size_t m = shape.m;
    const size_t k = shape.k;
    const size_t n = shape.n;
    std::minstd_rand random;
    const std::vector<double> a = bench::randomNumbers(m * k, random);
    const std::vector<double> b = bench::randomNumbers(k * n, random);
    std::vector<double> ours(m * n);
    std::vector<double> peers(peer.found() ? m * n : 0);
    std::function<void()> callPeer;
    if (peer.found())
        callPeer = [&] { peer.multiply(shape, a.data(), b.data(), peers.data()); };
    const bench::Timing timing = bench::timeSideBySide(
        [&] {
            bench::require(pyre_matmul_strided(m, k, n, a.data(), k, b.data(), n, ours.data(), n, nullptr));
        },
        callPeer, threads);

    std::printf("%6zu %6zu %6zu ", m, k, n);
    if (!bench::answersAgree(shape, a, b, ours, peers, random)) {
        std::puts("wrong answer");
        return false;
    }
    const double gigaflop = 2e-9 * shape.m * shape.k * shape.n;
    if (peer.found())
        std::printf("%9.1f %9.1f %7.2f\n", gigaflop / timing.ours, gigaflop / timing.peer, timing.speedup);
    else
        std::printf("%9.1f %9s\n", gigaflop / timing.ours, "skipped");
    std::fflush(stdout);
    return true;
}

} // namespace

int main(int argc, char** argv) {
    std::vector<Shape> shapes;
    for (int i = 1; i < argc; ++i) {
        Shape shape{};
        const int sizes = std::sscanf(argv[i], "%dx%dx%d", &shape.m, &shape.k, &shape.n);
        if (sizes == 1)
            shape.k = shape.n = shape.m;
        if (shape.m < 1 || shape.k < 1 || shape.n < 1) {
            std::fprintf(stderr, "matmul: '%s' is not a shape; write N or MxKxN\n", argv[i]);
            return 2;
        }
        shapes.push_back(shape);
    }
    if (shapes.empty()) {
        shapes = {{256, 256, 256},    {512, 512, 512}, {1024, 1024, 1024}, {2048, 2048, 2048},
                  {4096, 4096, 4096}, {129, 129, 129}, {511, 513, 257},    {1001, 999, 1003},
                  {4096, 4, 4096},    {16, 65536, 16}, {4, 2048, 2048},    {2048, 2048, 4},
                  {1, 2000, 2000},    {2000, 2000, 1}, {512, 512, 1}};
    }
    return bench::onOneThreadAndAll(argv, [&](unsigned threads) {
        const OpenBlas peer(threads);
        std::printf("matmul in GFLOP/s, threads: %u\n%s\n", threads, peer.description());
        std::printf("%6s %6s %6s %9s %9s %7s\n", "m", "k", "n", "Pyre", "OpenBLAS", "ratio");
        bool right = true;
        for (const Shape shape : shapes)
            right = measure(shape, peer, threads) && right;
        return right;
    });
}
