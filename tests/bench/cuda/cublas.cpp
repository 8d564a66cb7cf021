// pyre_matmul_strided on the first CUDA card beside cublasDgemm. Arguments pick square sizes.
//
// Both sides start and end in the same ordinary host memory, and both keep their device buffers between
// calls. cuBLAS is also timed from pinned memory, which a caller of Pyre need not provide, and alone.
#include "matmul_answers.h"
#include "side_by_side.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <pyre.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

namespace {

[[noreturn]] void quit(const char* library, const char* message) {
    std::fprintf(stderr, "cuda: %s: %s\n", library, message);
    std::exit(1);
}

void require(cudaError_t status) {
    if (status != cudaSuccess)
        quit("the CUDA runtime", cudaGetErrorString(status));
}

void require(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS)
        quit("cuBLAS", cublasGetStatusString(status));
}

using CudaArray = std::unique_ptr<double[], cudaError_t (*)(void*)>;

CudaArray allocate(cudaError_t (*make)(void**, size_t), cudaError_t (*release)(void*), size_t bytes) {
    void* memory = nullptr;
    require(make(&memory, bytes));
    return {static_cast<double*>(memory), release};
}

class Cublas {
public:
    Cublas(cublasHandle_t handle, int n)
        : handle(handle), n(n), bytes(sizeof(double) * n * n), a(allocate(cudaMalloc, cudaFree, bytes)),
          b(allocate(cudaMalloc, cudaFree, bytes)), c(allocate(cudaMalloc, cudaFree, bytes)) {}

    void multiply(const double* hostA, const double* hostB, double* hostC) const {
        require(cudaMemcpy(a.get(), hostA, bytes, cudaMemcpyHostToDevice));
        require(cudaMemcpy(b.get(), hostB, bytes, cudaMemcpyHostToDevice));
        queueProduct();
        require(cudaMemcpy(hostC, c.get(), bytes, cudaMemcpyDeviceToHost));
    }

    void multiplyOnCard() const {
        queueProduct();
        require(cudaDeviceSynchronize());
    }

private:
    // cuBLAS is column-major, so it is asked for the transpose: b' * a'.
    void queueProduct() const {
        const double one = 1;
        const double zero = 0;
        require(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b.get(), n, a.get(), n, &zero,
                            c.get(), n));
    }

    cublasHandle_t handle;
    int n;
    size_t bytes;
    CudaArray a, b, c;
};

bool measure(cublasHandle_t handle, int size) {
    const size_t n = size;
    std::minstd_rand random;
    const std::vector<double> a = bench::randomNumbers(n * n, random);
    const std::vector<double> b = bench::randomNumbers(n * n, random);
    std::vector<double> ours(n * n);
    std::vector<double> peers(n * n);
    const Cublas cublas(handle, size);
    const CudaArray pinned = allocate(cudaMallocHost, cudaFreeHost, 3 * n * n * sizeof(double));
    std::copy(b.begin(), b.end(), std::copy(a.begin(), a.end(), pinned.get()));

    const auto pyre = [&] {
        bench::require(pyre_matmul_strided(n, n, n, a.data(), n, b.data(), n, ours.data(), n, nullptr));
    };
    const auto fromOrdinary = [&] { cublas.multiply(a.data(), b.data(), peers.data()); };
    const auto fromPinned = [&] { cublas.multiply(&pinned[0], &pinned[n * n], &pinned[2 * n * n]); };
    pyre();
    fromOrdinary();
    if (!bench::answersAgree({size, size, size}, a, b, ours, peers, random)) {
        std::printf("%6d wrong answer\n", size);
        return false;
    }
    const bench::Timing ordinary = bench::timeSideBySide(pyre, fromOrdinary);
    const bench::Timing locked = bench::timeSideBySide(pyre, fromPinned);
    const bench::Timing alone = bench::timeSideBySide([&] { cublas.multiplyOnCard(); }, {});
    const double gigaflop = 2e-9 * size * size * size;
    std::printf("%6d %9.1f %9.1f %6.2f %14.1f %6.2f %20.1f\n", size, gigaflop / ordinary.ours,
                gigaflop / ordinary.peer, ordinary.speedup, gigaflop / locked.peer, locked.speedup,
                gigaflop / alone.ours);
    std::fflush(stdout);
    return true;
}

} // namespace

int main(int argc, char** argv) {
    std::vector<int> sizes;
    for (int i = 1; i < argc; ++i) {
        char* end = nullptr;
        const long size = std::strtol(argv[i], &end, 10);
        if (*end != '\0' || size < 1 || size > 1 << 16) {
            std::fprintf(stderr, "cuda: '%s' is not a size from 1 to 65536\n", argv[i]);
            return 2;
        }
        sizes.push_back(static_cast<int>(size));
    }
    if (sizes.empty())
        sizes = {512, 1024, 2048, 4096};

    int cards = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&cards); status != cudaSuccess || cards == 0) {
        std::printf("matmul beside cuBLAS: skipped, as no CUDA card is usable (%s)\n",
                    cudaGetErrorName(status));
        return 0;
    }
    setenv("PYRE_PROFILE", "off", 1);
    setenv("PYRE_TARGETS", "cuda:0", 1);
    cudaDeviceProp card{};
    require(cudaGetDeviceProperties(&card, 0));
    cublasHandle_t handle = nullptr;
    require(cublasCreate(&handle));

    std::printf("matmul in GFLOP/s on %s, transfers included but for the last column\n", card.name);
    std::printf("%6s %9s %9s %6s %14s %6s %20s\n", "n", "Pyre", "cuBLAS", "ratio", "cuBLAS pinned", "ratio",
                "cuBLAS no transfers");
    bool right = true;
    for (const int size : sizes)
        right = measure(handle, size) && right;
    require(cublasDestroy(handle));
    return right ? 0 : 1;
}
