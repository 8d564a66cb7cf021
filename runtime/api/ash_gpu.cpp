#include "ash_gpu.h"

#include "runtime/api/guarded.h"
#include "runtime/api/requests.h"
#include "runtime/execution/info.h"

#include <cstdio>

using namespace pyre;

namespace {

AshGpuBackend backendOf(std::string_view kinds) {
    if (kinds.find(nameOf(Kind::Cuda)) != std::string_view::npos)
        return ASH_GPU_BACKEND_CUDA;
    return kinds.find(nameOf(Kind::Vulkan)) != std::string_view::npos ? ASH_GPU_BACKEND_VULKAN
                                                                      : ASH_GPU_BACKEND_NONE;
}

// Returns the risky samples, if any.
uint64_t executeSomehow(const Request& request) {
    Runtime& runtime = Runtime::instance();
    try {
        return runtime.execute(request).risky;
    } catch (const Failure& failure) {
        static std::atomic_flag told;
        if (!told.test_and_set())
            std::fprintf(stderr, "pyre: %s; using the CPU\n", failure.what());
    }
    if (request.settled)
        return 0;
    Lock held = Runtime::lock();
    const RunContext context{0, runtime.fleet.threadsFor(kAllThreads), nullptr};
    held.unlock();
    const PieceResult result = runtime.fleet.cpuDevice().run(request.piece, context);
    return result.status == PieceStatus::Done ? result.risky : runReference(request.piece).risky;
}

template <typename Action>
void complainIfFails(const char* function, Action action) {
    if (guarded(action) != PYRE_OK)
        std::fprintf(stderr, "pyre: %s: %s\n", function, pyre_error_message());
}

AshGpuPlan planFor(const Work& work, bool sensible) {
    AshGpuPlan plan{ASH_GPU_BACKEND_NONE, -1, -1};
    if (!sensible)
        return plan;
    guarded([&] {
        const Plan planned = Runtime::instance().plan(work);
        plan.backend = backendOf(kindsText(planned.kinds));
        const auto lower = [](double& least, double seconds) {
            least = least < 0 ? seconds : std::min(least, seconds);
        };
        for (const auto& [id, seconds] : planned.predictions) {
            if (seconds >= 0 && backendOf(id) == plan.backend)
                lower(plan.est_seconds, seconds);
            if (seconds >= 0 && backendOf(id) == ASH_GPU_BACKEND_NONE)
                lower(plan.est_cpu_seconds, seconds);
        }
    });
    return plan;
}

} // namespace

AshGpuInfo ash_gpu_detect() {
    AshGpuInfo best{ASH_GPU_BACKEND_NONE, "CPU fallback", 0};
    guarded([&] {
        for (const DeviceReport& device : gatherInfo().devices) {
            if (!device.usable || backendOf(device.id) == ASH_GPU_BACKEND_NONE)
                continue;
            best.backend = backendOf(device.id);
            copyText(best.device_name, device.name);
            best.vram_bytes = device.memoryBytes;
            return;
        }
    });
    return best;
}

int ash_gpu_available() {
    return ash_gpu_detect().backend != ASH_GPU_BACKEND_NONE;
}

AshGpuPlan ash_gpu_plan_matrix_multiply(int n) {
    return planFor(Work::matmul(n, n, n), n > 0);
}

AshGpuPlan ash_gpu_plan_chaos_iterate(int n, int iterations) {
    return planFor(Work::chaos(n, iterations), n > 0 && iterations >= 0);
}

AshGpuPlan ash_gpu_plan_monte_carlo_risk(long long iterations) {
    return planFor(Work::monteCarlo(iterations), iterations > 0);
}

void ash_gpu_matrix_multiply(const double* a, const double* b, double* c, int n) {
    if (n <= 0)
        return;
    const auto size = static_cast<uint64_t>(n);
    complainIfFails(__func__, [&] {
        executeSomehow(matmulRequest({size,
                                      size,
                                      size,
                                      {.base = a, .stride = size},
                                      {.base = b, .stride = size},
                                      {.base = c, .stride = size}},
                                     nullptr));
    });
}

void ash_gpu_chaos_iterate(double* data, int n, int iterations) {
    if (n <= 0 || iterations <= 0)
        return;
    complainIfFails(__func__, [&] {
        executeSomehow(
            chaosRequest({data, data, static_cast<uint64_t>(n), static_cast<uint64_t>(iterations)}, nullptr));
    });
}

void ash_gpu_monte_carlo_risk(long long iterations, double threshold, unsigned seed, long long* outRisky,
                              double* outProbability) {
    uint64_t risky = 0;
    double probability = 0;
    if (iterations > 0) {
        complainIfFails(__func__, [&] {
            const Request request = monteCarloRequest(iterations, threshold, seed, nullptr);
            const uint64_t counted = executeSomehow(request);
            risky = request.settled ? settledRisky(iterations, threshold) : counted;
            // Stored through a volatile, so that the division cannot move past the end of the guard.
            const volatile double quotient = static_cast<double>(risky) / static_cast<double>(iterations);
            probability = quotient;
        });
    }
    if (outRisky)
        *outRisky = static_cast<long long>(risky);
    if (outProbability)
        *outProbability = probability;
}
