#include "tests/backends/cuda/rig.h"

#include <catch2/catch.hpp>

#include <dlfcn.h>

namespace test {

pyre::DiscoverFunction cudaPlugin() {
    void* plugin = dlopen(ASH_CUDA_PLUGIN, RTLD_NOW | RTLD_LOCAL);
    if (!plugin)
        FAIL(dlerror());
    return reinterpret_cast<pyre::DiscoverFunction>(dlsym(plugin, pyre::kDiscoverSymbol));
}

sim::Report driverReport() {
    sim::Report report;
    simulated_cuda_report(&report);
    return report;
}

CudaRig::CudaRig(const std::string& settings) : settings(settings) {
    simulated_cuda_reset(settings.c_str());
    REQUIRE(cudaPlugin()(pyre::kBackendVersion, &found));
}

CudaRig::~CudaRig() {
    found.devices.clear();
    const sim::Report report = driverReport();
    INFO(settings << "; first failed call: " << report.firstInjected << "; " << report.latestViolation);
    CHECK(report.violations == 0);
    CHECK(report.alive == 0);
    // Without a current context nothing can be freed by itself, and all goes with the context.
    const std::string failed = report.firstInjected;
    if (report.injected <= 1 && failed != "cuDevicePrimaryCtxGetState" && failed != "cuCtxGetId" &&
        failed != "cuCtxPushCurrent")
        CHECK(report.abandoned == 0);
}

pyre::Device& CudaRig::started(size_t index) {
    REQUIRE(index < found.devices.size());
    REQUIRE(found.devices[index]->start().empty());
    return *found.devices[index];
}

} // namespace test
