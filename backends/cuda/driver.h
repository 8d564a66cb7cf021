// The CUDA driver API, opened at run time so that the plugin loads on a machine without it.
#pragma once

#include "backends/gpu/error.h"

#include <cuda.h>

#include <string>

namespace pyre::cuda {

// cuda.h maps some of these names to versioned ones, such as cuMemAlloc_v2. The mapping applies to the
// member, its type and the symbol that is looked up alike, so the three cannot disagree.
#define PYRE_CUDA_FUNCTIONS(F)                                                                               \
    F(cuInit)                                                                                                \
    F(cuDriverGetVersion)                                                                                    \
    F(cuGetErrorName)                                                                                        \
    F(cuDeviceGetCount)                                                                                      \
    F(cuDeviceGet)                                                                                           \
    F(cuDeviceGetName)                                                                                       \
    F(cuDeviceGetUuid)                                                                                       \
    F(cuDeviceGetAttribute)                                                                                  \
    F(cuDeviceTotalMem)                                                                                      \
    F(cuDevicePrimaryCtxRetain)                                                                              \
    F(cuDevicePrimaryCtxRelease)                                                                             \
    F(cuDevicePrimaryCtxGetState)                                                                            \
    F(cuCtxGetId)                                                                                            \
    F(cuThreadExchangeStreamCaptureMode)                                                                     \
    F(cuCtxPushCurrent)                                                                                      \
    F(cuCtxPopCurrent)                                                                                       \
    F(cuModuleLoadData)                                                                                      \
    F(cuModuleUnload)                                                                                        \
    F(cuModuleGetFunction)                                                                                   \
    F(cuFuncSetAttribute)                                                                                    \
    F(cuMemGetInfo)                                                                                          \
    F(cuMemAlloc)                                                                                            \
    F(cuMemFree)                                                                                             \
    F(cuMemHostAlloc)                                                                                        \
    F(cuMemFreeHost)                                                                                         \
    F(cuMemcpyHtoDAsync)                                                                                     \
    F(cuMemcpyDtoHAsync)                                                                                     \
    F(cuStreamCreate)                                                                                        \
    F(cuStreamDestroy)                                                                                       \
    F(cuStreamSynchronize)                                                                                   \
    F(cuStreamWaitEvent)                                                                                     \
    F(cuEventCreate)                                                                                         \
    F(cuEventDestroy)                                                                                        \
    F(cuEventRecord)                                                                                         \
    F(cuEventQuery)                                                                                          \
    F(cuLaunchKernel)

constexpr int kOldestDriver = 12000;
constexpr const char* kDriverAdvice = "driver 525, for CUDA 12.0, is the oldest that will do";

struct Driver {
#define PYRE_CUDA_MEMBER(function) decltype(&::function) function = nullptr; // NOLINT(*-macro-parentheses)
    PYRE_CUDA_FUNCTIONS(PYRE_CUDA_MEMBER)
#undef PYRE_CUDA_MEMBER
    std::string absence; // why the functions cannot be called, or empty
};

// Opens libcuda.so.1 on first use, and never closes it: the driver runs threads of its own.
const Driver& driver();

// Throws gpu::DriverError unless the code is success.
void check(CUresult code, const char* call);

#define PYRE_CUDA_CALL(function, ...) check(driver().function(__VA_ARGS__), #function)

} // namespace pyre::cuda
