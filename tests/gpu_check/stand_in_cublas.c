/* Takes the place of cuBLAS, and of the driver's calls that only the comparison with it makes. Its "card" is
 * the host's memory. With STAND_IN_CUBLAS=wrong in the environment, it transposes the product. */
#include <stdlib.h>
#include <string.h>

int cuMemAlloc_v2(void** memory, size_t bytes) {
    *memory = malloc(bytes);
    return *memory == NULL;
}

int cuMemFree_v2(void* memory) {
    free(memory);
    return 0;
}

int cuMemcpyHtoD_v2(void* to, const void* from, size_t bytes) {
    memcpy(to, from, bytes);
    return 0;
}

int cuMemAllocHost_v2(void** memory, size_t bytes) __attribute__((alias("cuMemAlloc_v2")));
int cuMemFreeHost(void* memory) __attribute__((alias("cuMemFree_v2")));
int cuMemcpyDtoH_v2(void* to, const void* from, size_t bytes) __attribute__((alias("cuMemcpyHtoD_v2")));

int cuCtxSynchronize(void) {
    return 0;
}

int cublasCreate_v2(void** handle) {
    *handle = getenv("STAND_IN_CUBLAS");
    return 0;
}

int cublasDgemm_v2(void* handle, int transposeA, int transposeB, int m, int n, int k, const double* alpha,
                   const double* a, int lda, const double* b, int ldb, const double* beta, double* c,
                   int ldc) {
    const int wrong = handle && strcmp(handle, "wrong") == 0;
    for (int row = 0; row < m; ++row) {
        for (int column = 0; column < n; ++column) {
            double sum = 0;
            for (int p = 0; p < k; ++p)
                sum += a[p * lda + row] * b[column * ldb + p];
            c[wrong ? row * ldc + column : column * ldc + row] = *alpha * sum;
        }
    }
    return transposeA != 0 || transposeB != 0 || *beta != 0;
}
