// pyre_chaos beside a plain OpenMP loop. Pyre stops an element at its fixed point and the loop does not, so
// the rates are per executed step, and that saving stands in a column of its own.
#include "side_by_side.h"

#include <pyre.h>

#include <cmath>
#include <cstdio>
#include <vector>

namespace {

double step(double x) {
    return std::sqrt(std::fabs(x) + 1) * 0.99999 + 0.00001;
}

void plainLoop(const std::vector<double>& input, std::vector<double>& output, int iterations,
               unsigned threads) {
#pragma omp parallel for num_threads(threads)
    for (size_t i = 0; i < input.size(); ++i) {
        double x = input[i];
        for (int iteration = 0; iteration < iterations; ++iteration)
            x = step(x);
        output[i] = x;
    }
}

// Up to and including the first step that changes nothing.
double stepsNeeded(const std::vector<double>& input, int iterations) {
    double steps = 0;
    for (double x : input) {
        double before = NAN;
        for (int iteration = 0; iteration < iterations && x != before; ++iteration, ++steps) {
            before = x;
            x = step(x);
        }
    }
    return steps;
}

bool measure(size_t count, int iterations, unsigned threads) {
    std::vector<double> input(count);
    for (size_t i = 0; i < count; ++i)
        input[i] = 1000 * std::sin(static_cast<double>(i));
    std::vector<double> ours(count);
    std::vector<double> peers(count);
    const bench::Timing timing = bench::timeSideBySide(
        [&] { bench::require(pyre_chaos(input.data(), ours.data(), count, iterations, nullptr)); },
        [&] { plainLoop(input, peers, iterations, threads); });
    std::printf("%9zu %10d ", count, iterations);
    if (ours != peers) {
        std::puts("wrong answer");
        return false;
    }
    const double ourSteps = stepsNeeded(input, iterations);
    const double peerSteps = static_cast<double>(count) * iterations;
    std::printf("%9.0f %9.0f %7.1f %7.1f\n", ourSteps / timing.ours / 1e6, peerSteps / timing.peer / 1e6,
                timing.speedup * ourSteps / peerSteps, peerSteps / ourSteps);
    return true;
}

} // namespace

int main(int /*argc*/, char** argv) {
    return bench::onOneThreadAndAll(argv, [](unsigned threads) {
        std::printf("chaos in millions of executed steps a second, threads: %u\n", threads);
        std::printf("%9s %10s %9s %9s %7s %7s\n", "elements", "iterations", "Pyre", "plain", "ratio",
                    "saving");
        return measure(1 << 20, 25, threads) && measure(1 << 17, 200, threads);
    });
}
