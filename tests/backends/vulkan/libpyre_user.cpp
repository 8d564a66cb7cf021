// A whole program that uses libpyre while the Vulkan call with the given number fails, and says how it went.
// It uses the calls that must always answer, and that go to the CPU once the device is out.
#include "shim.h"
#include "tests/backends/conformance/conformance.h"

#include <ash_gpu.h>
#include <pyre.h>

#include <cstdio>
#include <cstdlib>

extern "C" test::Shim* vulkanShim();

namespace {

bool answersAreRight() {
    using namespace pyre;
    constexpr int kSide = 20;
    constexpr int kCount = kSide * kSide;
    std::vector<double> data = test::makeValues(test::Values::Ordinary, kCount, 1);
    std::vector<double> expectedProduct(kCount);
    std::vector<double> expectedData(kCount);
    const MatrixView<const double> factor{.base = data.data(), .stride = kSide};
    runReference(
        MatmulPiece{kSide, kSide, kSide, factor, factor, {.base = expectedProduct.data(), .stride = kSide}});
    runReference(ChaosPiece{data.data(), expectedData.data(), kCount, 3});
    const uint64_t expectedRisky = runReference(MonteCarloPiece{0, 999, uint64_t{1} << 62, 7}).risky;

    std::vector<double> product(kCount);
    long long risky = 0;
    double probability = 0;
    ash_gpu_matrix_multiply(data.data(), data.data(), product.data(), kSide);
    ash_gpu_chaos_iterate(data.data(), kCount, 3);
    ash_gpu_monte_carlo_risk(999, 0.25, 7, &risky, &probability);
    return product == expectedProduct && data == expectedData &&
           static_cast<uint64_t>(risky) == expectedRisky;
}

void reportEnd() {
    const test::ShimRecord& record = vulkanShim()->record;
    std::printf("%s, %s\n", record.liveObjects == 0 && record.complaints == 0 ? "clean" : "leaked",
                record.faults == 0 ? "no fault" : "fault");
}

} // namespace

int main(int argc, char** argv) {
    const uint64_t failingCall = argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 0;
    // The loops over the backend alone have validation on.
    vulkanShim()->settings = {.validate = false,
                              .failingCall = failingCall,
                              .failureLasts = failingCall % 2 == 0,
                              .types = {VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU}};
    std::atexit(reportEnd); // first, so that it runs after libpyre has let go of its devices

    const bool right = answersAreRight();
    pyre_call last{sizeof last};
    pyre_last(&last);
    std::printf("last on %s, %s, ", last.target, right ? "right" : "wrong");
}
