// The promise that the rest is built on, from a script.
#include "tests/ashvm/ashvm.h"
#include "tests/simulated_cuda/environment.h"
#include "tests/support/skip.h"

using namespace test;

namespace {

void expectSameBitsOn(const std::string& kind, std::vector<std::string> environment) {
    environment.push_back("PYRE_TARGETS=" + kind);
    for (const char* name :
         {"chaos", "matmul_is_a_fused_chain", "matmul_shapes", "matmul_small", "monte_carlo"}) {
        CAPTURE(name);
        const std::string stem = sourceDir() / "tests/cases/compute" / name;
        CHECK(ashvm({"-"}, readFile(stem + ".ash") + "matrix_mul([[1]], [1]); say pyre_last().target;",
                    environment)
                  .out == readFile(stem + ".out").append(kind).append("\n"));
    }
    environment.emplace_back("PYRE_KERNELS=require");
    const std::string stem = sourceDir() / "tests/cases/compute/library_in_kernels";
    CHECK(ashvm({"-"}, readFile(stem + ".ash") + "say pyre_last().target;", environment).out ==
          readFile(stem + ".out").append(kind).append("\n"));
}

} // namespace

TEST_CASE("scripts give the CPU's bits on the simulated CUDA driver") {
    expectSameBitsOn("cuda", simulatedCuda(""));
}

TEST_CASE("scripts give the CPU's bits on Vulkan") {
    const Outcome probe = ashvm({"-e", "each device in pyre_info().devices { given device.id == \"vulkan:0\" "
                                       "and not device.usable { say device.reason; } }"},
                                "", {"PYRE_TARGETS=vulkan"});
    if (!probe.out.empty() && probe.out.find("self-check") == std::string::npos)
        skip(probe.out);
    expectSameBitsOn("vulkan", {});
}
