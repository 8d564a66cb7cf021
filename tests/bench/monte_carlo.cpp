// pyre_monte_carlo beside a plain OpenMP loop over a 32-bit linear congruential generator.
#include "side_by_side.h"

#include <pyre.h>

#include <cmath>
#include <cstdio>
#include <omp.h>

namespace {

// With these, the right count is published.
constexpr uint64_t kSamples = uint64_t{1} << 29;
constexpr double kThreshold = 0.75;
constexpr uint32_t kSeed = 42;
constexpr uint64_t kRisky = 18382518;

constexpr uint64_t kPeerSamples = kSamples / 8;

uint64_t plainLoop(unsigned threads) {
    uint64_t risky = 0;
#pragma omp parallel num_threads(threads) reduction(+ : risky)
    {
        uint32_t state = kSeed + 7919 * omp_get_thread_num();
        const auto uniform = [&state] {
            state = state * 1664525 + 1013904223;
            return state / 4294967296.0;
        };
#pragma omp for
        for (uint64_t i = 0; i < kPeerSamples; ++i) {
            const double first = uniform();
            risky += first * uniform() > kThreshold;
        }
    }
    return risky;
}

} // namespace

int main(int /*argc*/, char** argv) {
    return bench::onOneThreadAndAll(argv, [](unsigned threads) {
        uint64_t ours = 0;
        uint64_t peers = 0;
        const bench::Timing timing = bench::timeSideBySide(
            [&] { bench::require(pyre_monte_carlo(kSamples, kThreshold, kSeed, &ours, nullptr)); },
            [&] { peers = plainLoop(threads); });
        std::printf("Monte Carlo in millions of samples a second, threads: %u\n", threads);
        const double probability = 1 - kThreshold + kThreshold * std::log(kThreshold);
        if (ours != kRisky || std::fabs(static_cast<double>(peers) / kPeerSamples - probability) > 1e-3) {
            std::puts("wrong answer");
            return false;
        }
        std::printf("%9s %9s %7s\n%9.0f %9.0f %7.2f\n", "Pyre", "plain", "ratio",
                    kSamples / timing.ours / 1e6, kPeerSamples / timing.peer / 1e6,
                    timing.speedup * kSamples / kPeerSamples);
        return true;
    });
}
