// The real plugin on a fresh simulated driver.
#pragma once

#include "runtime/backend/backend.h"
#include "tests/simulated_cuda/control.h"

#include <string>

namespace test {

pyre::DiscoverFunction cudaPlugin();

sim::Report driverReport();

class CudaRig {
public:
    explicit CudaRig(const std::string& settings);
    // Fails the test on any violation or leak.
    ~CudaRig();
    CudaRig(const CudaRig&) = delete;
    CudaRig& operator=(const CudaRig&) = delete;

    // Fails the test if the device is missing or does not start.
    pyre::Device& started(size_t index = 0);

    pyre::Discovery found;

private:
    std::string settings;
};

} // namespace test
