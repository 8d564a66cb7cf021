/* The interface of the first Pyre, kept for programs written against it. New code should use pyre.h.
 *
 * These calls cannot return an error. Where PYRE_TARGETS leaves no usable target, or a PYRE_ variable makes
 * no sense, they say so on standard error and use the CPU. */
#ifndef ASH_GPU_H
#define ASH_GPU_H

#include "pyre.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    ASH_GPU_BACKEND_NONE,
    ASH_GPU_BACKEND_VULKAN,
    ASH_GPU_BACKEND_HIP,
    ASH_GPU_BACKEND_CUDA
} AshGpuBackend;

typedef struct {
    AshGpuBackend backend;
    char device_name[128];
    unsigned long long vram_bytes;
} AshGpuInfo;

/* `backend` is NONE where the CPU would run the call, and `est_seconds` is the time expected there.
 * A negative time was not measured. */
typedef struct {
    AshGpuBackend backend;
    double est_seconds, est_cpu_seconds;
} AshGpuPlan;

/* NONE and "CPU fallback" without a GPU. */
PYRE_API AshGpuInfo ash_gpu_detect(void);
PYRE_API int ash_gpu_available(void);

PYRE_API AshGpuPlan ash_gpu_plan_matrix_multiply(int n);
PYRE_API AshGpuPlan ash_gpu_plan_chaos_iterate(int n, int iterations);
PYRE_API AshGpuPlan ash_gpu_plan_monte_carlo_risk(long long iterations);

/* Row-major n x n. */
PYRE_API void ash_gpu_matrix_multiply(const double* a, const double* b, double* c, int n);

/* In place. */
PYRE_API void ash_gpu_chaos_iterate(double* data, int n, int iterations);

/* Either output may be NULL. */
PYRE_API void ash_gpu_monte_carlo_risk(long long iterations, double threshold, unsigned seed,
                                       long long* out_risky, double* out_probability);

#ifdef __cplusplus
}
#endif

#endif
