#include "backends/cuda/driver.h"

#include <dlfcn.h>

namespace pyre::cuda {
namespace {

Driver openDriver() {
    Driver opened;
    void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        opened.absence = std::string("no NVIDIA driver (") + dlerror() + ")";
        return opened;
    }
    const auto bind = [&]<typename Function>(Function& function, const char* symbol) {
        function = reinterpret_cast<Function>(dlsym(library, symbol));
        if (!function && opened.absence.empty())
            opened.absence = std::string("the NVIDIA driver lacks ") + symbol + "; " + kDriverAdvice;
    };
#define PYRE_CUDA_QUOTE(symbol) #symbol
#define PYRE_CUDA_BIND(function) bind(opened.function, PYRE_CUDA_QUOTE(function));
    PYRE_CUDA_FUNCTIONS(PYRE_CUDA_BIND)
    return opened;
}

std::string nameOf(CUresult code) {
    const char* name = nullptr;
    if (driver().cuGetErrorName(code, &name) == CUDA_SUCCESS && name)
        return name;
    return "error " + std::to_string(code);
}

} // namespace

const Driver& driver() {
    // Never destroyed, since a device may still be starting on another thread while the process exits.
    static const Driver* const kOpened = new Driver(openDriver());
    return *kOpened;
}

void check(CUresult code, const char* call) {
    if (code != CUDA_SUCCESS)
        throw gpu::DriverError(std::string(call) + " failed with " + nameOf(code),
                               code == CUDA_ERROR_OUT_OF_MEMORY);
}

} // namespace pyre::cuda
