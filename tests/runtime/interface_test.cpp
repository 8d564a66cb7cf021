#include "ash_gpu.h"

#include <catch2/catch.hpp>

#include <cfenv>
#include <cmath>
#include <dlfcn.h>
#include <string>
#include <thread>
#include <vector>
#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

using Catch::Contains;

namespace {

void checkRefused(pyre_status status, const std::string& message) {
    CHECK(status == PYRE_INVALID_ARGUMENT);
    CHECK_THAT(pyre_error_message(), Contains(message));
}

uint64_t riskyOf(uint64_t iterations, double threshold, uint64_t seed = 0) {
    uint64_t risky = 77;
    REQUIRE(pyre_monte_carlo(iterations, threshold, seed, &risky, nullptr) == PYRE_OK);
    return risky;
}

double leastPrediction(const pyre_plan& plan) {
    double least = -1;
    for (uint32_t index = 0; index < plan.count; ++index) {
        const double seconds = plan.predictions[index].seconds;
        least = least < 0 || (seconds >= 0 && seconds < least) ? seconds : least;
    }
    return least;
}

} // namespace

TEST_CASE("factorisations answer, or say what does not fit") {
    double a[2][2] = {{4, NAN}, {2, 10}};
    double out[2][2];
    const double* aRows[] = {a[0], a[1]};
    double* outRows[] = {out[0], out[1]};
    REQUIRE(pyre_cholesky(2, aRows, outRows, nullptr) == PYRE_OK);
    CHECK(std::vector{out[0][0], out[0][1], out[1][0], out[1][1]} == std::vector<double>{2, 0, 1, 3});
    checkRefused(pyre_solve(2, 2, aRows, aRows, outRows, nullptr), "not finite");
    a[0][1] = 2;
    REQUIRE(pyre_solve(2, 2, aRows, aRows, outRows, nullptr) == PYRE_OK);
    CHECK(std::vector{out[0][0], out[0][1], out[1][0], out[1][1]} == std::vector<double>{1, 0, 0, 1});
    a[1][0] = NAN;
    checkRefused(pyre_cholesky(2, aRows, outRows, nullptr), "row 1");
    checkRefused(pyre_cholesky(0, aRows, outRows, nullptr), "n is 0");
    checkRefused(pyre_cholesky(2, outRows, outRows, nullptr), "overlap");
    checkRefused(pyre_solve(2, 0, aRows, aRows, outRows, nullptr), "at least 1");
    checkRefused(pyre_solve(2, 1, aRows, nullptr, outRows, nullptr), "b is NULL");
}

TEST_CASE("row tables and strides give the same product") {
    const double a[] = {1, 2, 3, -1, 4, 5, 6, -1};
    const double b[] = {7, 8, 9, 10, 11, 12};
    std::vector<double> c(6, -1);
    REQUIRE(pyre_matmul_strided(2, 3, 2, a, 4, b, 2, c.data(), 3, nullptr) == PYRE_OK);
    CHECK(c == std::vector<double>{58, 64, -1, 139, 154, -1});

    const double* aRows[] = {a + 4, a};
    const double* bRows[] = {b, b + 2, b + 4};
    double* cRows[] = {&c[0], &c[2]};
    REQUIRE(pyre_matmul(2, 3, 2, aRows, bRows, cRows, nullptr) == PYRE_OK);
    CHECK(c == std::vector<double>{139, 154, 58, 64, 154, -1});
}

TEST_CASE("a bad argument is named") {
    double numbers[8] = {};
    double c[4] = {};
    const double* rows[] = {numbers, nullptr};
    double* cRows[] = {c, c + 2};
    uint64_t risky = 0;
    checkRefused(pyre_matmul_strided(2, 0, 2, numbers, 2, numbers, 2, c, 2, nullptr), "2, 0 and 2");
    checkRefused(pyre_matmul_strided(2, 2, 2, numbers, 2, nullptr, 2, c, 2, nullptr), "b is NULL");
    checkRefused(pyre_matmul_strided(2, 2, 2, numbers, 1, numbers, 2, c, 2, nullptr), "a_stride is 1");
    checkRefused(pyre_matmul_strided(2, 2, 2, numbers, 2, c, 2, c, 2, nullptr), "c is also an input");
    checkRefused(pyre_matmul_strided(1ULL << 62, 2, 2, numbers, 8, numbers, 2, c, 2, nullptr),
                 "more than memory");
    checkRefused(pyre_matmul(2, 1, 2, rows, rows, cRows, nullptr), "a[1] is NULL");
    checkRefused(pyre_chaos(numbers, numbers + 1, 4, 1, nullptr), "overlaps");
    checkRefused(pyre_chaos(nullptr, numbers, 4, 1, nullptr), "input is NULL");
    checkRefused(pyre_monte_carlo(0, 0.5, 0, &risky, nullptr), "iterations is 0");
    checkRefused(pyre_monte_carlo(1, 0.5, 0, nullptr, nullptr), "risky is NULL");
    const pyre_options unsized{};
    checkRefused(pyre_monte_carlo(1, 0.5, 0, &risky, &unsized), "options->size is 0");
    pyre_plan plan{};
    checkRefused(pyre_plan_monte_carlo(1, &plan), "plan->size is 0");
    checkRefused(pyre_info(PYRE_FORMAT_JSON, nullptr), "text is NULL");
}

TEST_CASE("calls that need no work are settled at once") {
    constexpr uint64_t kMany = 1ULL << 53;
    CHECK(riskyOf(kMany, -0.5) == kMany);
    CHECK(riskyOf(kMany, 1) == 0);
    CHECK(riskyOf(kMany, 2) == 0);
    CHECK(riskyOf(kMany, NAN) == 0);
    CHECK(riskyOf(1000, -0.0) == 1000);

    const double input[] = {-3, 5};
    double output[2] = {};
    CHECK(pyre_chaos(nullptr, nullptr, 0, 5, nullptr) == PYRE_OK);
    REQUIRE(pyre_chaos(input, output, 2, 0, nullptr) == PYRE_OK);
    CHECK((output[0] == -3 && output[1] == 5));
}

TEST_CASE("pyre_last describes this thread's latest call") {
    riskyOf(1000, 0.5);
    riskyOf(1000, 0.5);
    pyre_call call{};
    call.size = sizeof call;
    int known = 1;
    std::thread([&] { known = pyre_last(&call); }).join();
    CHECK(known == 0);
    REQUIRE(pyre_last(&call) == 1);
    CHECK(std::string(call.op) == "mc");
    CHECK(std::string(call.target) == "cpu");
    CHECK(call.seconds > 0);
    CHECK(call.predicted > 0);
    CHECK(call.reason[0] != '\0');
}

TEST_CASE("a plan knows what calls have taught, and counts only the chaos steps that are taken") {
    std::vector<double> input(777, 3), output(777);
    REQUIRE(pyre_chaos(input.data(), output.data(), 777, 1000, nullptr) == PYRE_OK);
    pyre_plan settled{};
    settled.size = sizeof settled;
    pyre_plan endless = settled;
    REQUIRE(pyre_plan_chaos(777, 100, &settled) == PYRE_OK);
    REQUIRE(pyre_plan_chaos(777, 1ULL << 50, &endless) == PYRE_OK);
    CHECK(std::string(settled.target) == "cpu");
    CHECK(std::string(settled.predictions[0].id) == "cpu:1");
    CHECK(leastPrediction(settled) > 0);
    CHECK(leastPrediction(endless) == leastPrediction(settled));

    const AshGpuPlan first = ash_gpu_plan_chaos_iterate(777, 100);
    CHECK(first.backend == ASH_GPU_BACKEND_NONE);
    CHECK(first.est_cpu_seconds == leastPrediction(settled));
    CHECK(ash_gpu_plan_matrix_multiply(-1).est_seconds < 0);
}

TEST_CASE("a long call reports rising progress on its own thread, and can be cancelled") {
    struct Seen {
        std::vector<double> fractions;
        std::thread::id thread;
        pyre_status nested = PYRE_OK;
    } seen;
    const auto watch = [](void* user, double fraction) -> int {
        auto& state = *static_cast<Seen*>(user);
        state.fractions.push_back(fraction);
        state.thread = std::this_thread::get_id();
        uint64_t risky = 0;
        state.nested = pyre_monte_carlo(1, 0.5, 0, &risky, nullptr);
        return state.fractions.size() == 3;
    };
    const pyre_options options{sizeof options, watch, &seen};
    uint64_t risky = 0;
    CHECK(pyre_monte_carlo(1ULL << 44, 0.5, 0, &risky, &options) == PYRE_CANCELLED);
    REQUIRE(seen.fractions.size() == 3);
    CHECK(std::is_sorted(seen.fractions.begin(), seen.fractions.end()));
    CHECK((seen.fractions.back() > 0 && seen.fractions.back() < 1));
    CHECK(seen.thread == std::this_thread::get_id());
    CHECK(seen.nested == PYRE_INVALID_ARGUMENT);
    CHECK(riskyOf(1000, 0) == 1000);
}

TEST_CASE("the caller's floating-point mode changes no bit, and is given back") {
    constexpr size_t kSide = 150;
    std::vector<double> a(kSide * kSide);
    for (size_t index = 0; index < a.size(); ++index)
        a[index] = std::ldexp(1 + static_cast<double>(index) / 7, -535);
    const auto square = [&] {
        std::vector<double> c(a.size());
        pyre_matmul_strided(kSide, kSide, kSide, a.data(), kSide, a.data(), kSide, c.data(), kSide, nullptr);
        return c;
    };
    std::fenv_t standard;
    std::fegetenv(&standard);
    std::fesetround(FE_UPWARD);
#if defined(__x86_64__)
    const unsigned flushing = _mm_getcsr() | 0x8040;
    _mm_setcsr(flushing);
#endif
    const std::vector<double> odd = square();
    uint64_t risky = 0;
    pyre_monte_carlo(1ULL << 50, -5e-324, 0, &risky, nullptr);
    const bool roundingKept = std::fegetround() == FE_UPWARD;
#if defined(__x86_64__)
    const bool flushingKept = (_mm_getcsr() ^ flushing) >> 6 == 0;
#else
    const bool flushingKept = true;
#endif
    std::fesetenv(&standard);
    CHECK((roundingKept && flushingKept));
    CHECK(std::fpclassify(odd[0]) == FP_SUBNORMAL);
    CHECK((odd == square()));
    CHECK(risky == 1ULL << 50);
}

TEST_CASE("public and private symbols have versions of their own") {
    CHECK(dlvsym(RTLD_DEFAULT, "pyre_matmul", "PYRE_1") != nullptr);
    CHECK(dlvsym(RTLD_DEFAULT, "ash_gpu_detect", "PYRE_1") != nullptr);
    CHECK(dlvsym(RTLD_DEFAULT, "pyre_private_workbench", "PYRE_1") == nullptr);
    CHECK(dlvsym(RTLD_DEFAULT, "pyre_private_workbench", "PYRE_PRIVATE") != nullptr);
}
