// Gives a program under test the simulated CUDA driver. Link test_simulated_cuda.
#pragma once

#include "tests/support/skip.h"

#include <string>
#include <vector>

namespace test {

// Skips the test if the CUDA backend is not built.
inline std::string simulatedCudaFolder() {
    std::string folder = ASH_SIMULATED_CUDA_DIR; // NOLINT(readability-redundant-string-init)
    if (folder.empty())
        skip("the CUDA backend is not built; the configure step says why");
    return folder;
}

// For Command::environment. docs/internals/cuda.md lists the settings, such as "devices=2,fail=40".
inline std::vector<std::string> simulatedCuda(const std::string& settings = "") {
    return {"LD_LIBRARY_PATH=" + simulatedCudaFolder(), "PYRE_SIMULATED_CUDA=" + settings};
}

} // namespace test
