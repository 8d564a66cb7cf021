// pyre_matmul_strided beside OpenBLAS, MKL and the processor's peak. Arguments pick shapes, as N or MxKxN.
#include "matmul_answers.h"
#include "matmul_peak.h"
#include "matmul_peers.h"
#include "side_by_side.h"

#include <pyre.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <optional>

namespace {

using bench::Shape;

struct Rivals {
    std::array<bench::Blas, 2> peers;
    bench::Peak peak;
};

void printFigure(int width, int decimals, bool measured, double figure) {
    if (measured)
        std::printf(" %*.*f", width, decimals, figure);
    else
        std::printf(" %*s", width, "skipped");
}

// Prints a row, and gives our speed over the faster peer's: 0 without a peer, and nothing for a wrong answer.
std::optional<double> measure(Shape shape, const Rivals& rivals) {
    const size_t m = shape.m;
    const size_t k = shape.k;
    const size_t n = shape.n;
    std::minstd_rand random;
    const std::vector<double> a = bench::randomNumbers(m * k, random);
    const std::vector<double> b = bench::randomNumbers(k * n, random);
    std::vector<double> ours(m * n);
    std::array<std::vector<double>, 2> answers;
    std::vector<std::function<void()>> calls(answers.size());
    for (size_t i = 0; i < answers.size(); ++i) {
        if (!rivals.peers[i].found())
            continue;
        answers[i].resize(m * n);
        calls[i] = [&, i] { rivals.peers[i].multiply(shape, a.data(), b.data(), answers[i].data()); };
    }
    calls.emplace_back([&] {
        bench::require(pyre_matmul_strided(m, k, n, a.data(), k, b.data(), n, ours.data(), n, nullptr));
    });
    const std::vector<bench::Rounds> times = bench::timeInRounds(calls);
    const bench::Rounds& ourTimes = times.back();

    std::printf("%6zu %6zu %6zu", m, k, n);
    for (const std::vector<double>& answer : answers) {
        if (!bench::answersAgree(shape, a, b, ours, answer, random)) {
            std::puts(" wrong answer");
            return {};
        }
    }
    const double flop = 2.0 * shape.m * shape.k * shape.n;
    printFigure(8, 1, true, flop / bench::medianOf(ourTimes) / 1e9);
    double least = 0;
    for (size_t i = 0; i < answers.size(); ++i) {
        printFigure(8, 1, rivals.peers[i].found(), flop / bench::medianOf(times[i]) / 1e9);
        const double ratio = bench::medianRatio(times[i], ourTimes);
        if (rivals.peers[i].found() && (least == 0 || ratio < least))
            least = ratio;
    }
    printFigure(8, 2, least > 0, least);
    for (const double seconds : {bench::medianOf(ourTimes), std::ranges::min(ourTimes)})
        printFigure(9, 1, rivals.peak.rate > 0, 100 * flop / seconds / rivals.peak.rate);
    std::puts("");
    std::fflush(stdout);
    return least;
}

bool countsForGoal(Shape shape) {
    return shape.m == shape.k && shape.k == shape.n && shape.n >= 64 && (shape.n & (shape.n - 1)) == 0;
}

bool measureAll(const std::vector<Shape>& shapes, unsigned threads) {
    const Rivals rivals{{bench::Blas::openBlas(threads), bench::Blas::mkl(threads)},
                        bench::measurePeak(threads)};
    std::printf("matmul in GFLOP/s with %s, threads: %u. The ratio is to the faster peer.\n",
                rivals.peak.instructionSet, threads);
    for (const bench::Blas& peer : rivals.peers)
        std::printf("%s: %s\n", peer.name, peer.description.c_str());
    if (rivals.peak.rate > 0)
        std::printf("FMA peak: %.1f\n", rivals.peak.rate / 1e9);
    std::printf("%6s %6s %6s %8s %8s %8s %8s %9s %9s\n", "m", "k", "n", "Pyre", rivals.peers[0].name,
                rivals.peers[1].name, "ratio", "% of peak", "at best");
    bool right = true;
    std::vector<double> ratios;
    for (const Shape shape : shapes) {
        const std::optional<double> ratio = measure(shape, rivals);
        right = right && ratio;
        if (ratio && *ratio > 0 && countsForGoal(shape))
            ratios.push_back(*ratio);
    }
    double logarithms = 0;
    for (const double ratio : ratios)
        logarithms += std::log(ratio);
    if (!ratios.empty())
        std::printf("squares of a power of two from 64: geometric mean %.2f, least %.2f (target: 1.1, and "
                    "none below 1)\n",
                    std::exp(logarithms / static_cast<double>(ratios.size())), std::ranges::min(ratios));
    return right;
}

} // namespace

int main(int argc, char** argv) {
    std::vector<Shape> shapes;
    for (int i = 1; i < argc; ++i) {
        Shape shape{};
        const int sizes = std::sscanf(argv[i], "%dx%dx%d", &shape.m, &shape.k, &shape.n);
        if (sizes == 1)
            shape.k = shape.n = shape.m;
        if (shape.m < 1 || shape.k < 1 || shape.n < 1) {
            std::fprintf(stderr, "matmul: '%s' is not a shape; write N or MxKxN\n", argv[i]);
            return 2;
        }
        shapes.push_back(shape);
    }
    if (shapes.empty()) {
        for (const int n : {64, 128, 256, 512, 1024, 2048, 4096, 129})
            shapes.push_back({n, n, n});
        shapes.insert(shapes.end(), {{511, 513, 257},
                                     {1001, 999, 1003},
                                     {4096, 4, 4096},
                                     {16, 65536, 16},
                                     {8, 256, 256},
                                     {4, 2048, 2048},
                                     {2048, 2048, 4},
                                     {1, 2000, 2000},
                                     {2000, 2000, 1},
                                     {512, 512, 1}});
    }
    return bench::onOneThreadAndAll(argv, [&](unsigned threads) { return measureAll(shapes, threads); });
}
