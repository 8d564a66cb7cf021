#include "cublas.h"

#include <dlfcn.h>
#include <stdexcept>

namespace gpu_check {

namespace {

constexpr int kNotTransposed = 0;

void openLibrary(const std::string& name) {
    if (!dlopen(name.c_str(), RTLD_NOW | RTLD_GLOBAL))
        throw std::runtime_error(dlerror());
}

// Both libraries give 0 for success. The arguments must have the widths of the function's parameters, and
// a pointer stands for a CUdeviceptr.
template <typename... Arguments>
int attempt(const char* name, Arguments... arguments) {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name));
    return function ? function(arguments...) : -1;
}

template <typename... Arguments>
void call(const char* name, Arguments... arguments) {
    if (const int status = attempt(name, arguments...); status != 0)
        throw std::runtime_error(name +
                                 (status < 0 ? " is missing" : " failed with " + std::to_string(status)));
}

std::shared_ptr<double> allocate(const char* make, const char* release, size_t elements) {
    double* memory = nullptr;
    call(make, &memory, elements * sizeof(double));
    return {memory, [release](double* held) { attempt(release, held); }};
}

std::shared_ptr<double> onCard(size_t elements) {
    return allocate("cuMemAlloc_v2", "cuMemFree_v2", elements);
}

} // namespace

Cublas::Cublas(const std::string& library, int card) {
    openLibrary(library);
    openLibrary("libcuda.so.1");
    int device = 0;
    void* context = nullptr;
    call("cuInit", 0U);
    call("cuDeviceGet", &device, card);
    call("cuDevicePrimaryCtxRetain", &context, device);
    call("cuCtxPushCurrent_v2", context);
    call("cublasCreate_v2", &handle);
}

CublasProduct::CublasProduct(const Cublas& cublas, int n)
    : handle(cublas.handle), n(n), elements(static_cast<size_t>(n) * n), a(onCard(elements)),
      b(onCard(elements)), c(onCard(elements)),
      pinned(allocate("cuMemAllocHost_v2", "cuMemFreeHost", 3 * elements)) {}

void CublasProduct::multiply(const double* hostA, const double* hostB, double* hostC) const {
    const size_t bytes = elements * sizeof(double);
    call("cuMemcpyHtoD_v2", a.get(), hostA, bytes);
    call("cuMemcpyHtoD_v2", b.get(), hostB, bytes);
    queueProduct();
    call("cuMemcpyDtoH_v2", hostC, c.get(), bytes);
}

void CublasProduct::multiplyPinned() const {
    multiply(pinnedA(), pinnedB(), pinnedB() + elements);
}

void CublasProduct::multiplyOnCard() const {
    queueProduct();
    call("cuCtxSynchronize");
}

// cuBLAS is column-major, so it is asked for the transpose: b' * a'.
void CublasProduct::queueProduct() const {
    const double one = 1;
    const double zero = 0;
    call("cublasDgemm_v2", handle, kNotTransposed, kNotTransposed, n, n, n, &one, b.get(), n, a.get(), n,
         &zero, c.get(), n);
}

} // namespace gpu_check
