#include "runtime/math/generic/counts.h"
#include "tests/math/samples.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <utility>

using namespace test;
namespace math = pyre::math;

namespace {

using Curve = std::function<double(double)>;

int drawCount() {
    const char* wanted = std::getenv("ASH_MATH_SAMPLES");
    return wanted ? std::stoi(wanted) : 300000;
}

// Pearson's test, as standard deviations above its expectation. Cells are merged into bins that grow from
// both ends inwards, so that each tail is judged down to a few dozen draws.
double misfit(const std::vector<double>& weights, const std::vector<double>& counts) {
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    const double scale = total / std::accumulate(weights.begin(), weights.end(), 0.0);
    double sum = 0, bins = 0, passed = 0, expected = 0, seen = 0;
    for (size_t i = 0; i < weights.size(); ++i) {
        expected += weights[i] * scale;
        seen += counts[i];
        const double ahead = total - passed - expected;
        if (i + 1 == weights.size() ||
            (ahead >= 20 && expected >= std::clamp(std::min(passed, ahead), 20.0, total / 100))) {
            sum += (seen - expected) * (seen - expected) / expected;
            ++bins;
            passed += std::exchange(expected, 0);
            seen = 0;
        }
    }
    return (sum - (bins - 1)) / std::sqrt(2 * bins);
}

// `position` of a draw has a density in proportion to exp(logDensity), and all but 1e-9 of it lies in the
// range.
void checkCells(const Law& law, double from, double to, int cells, const Curve& position,
                const Curve& logDensity) {
    const double width = (to - from) / cells;
    std::vector<double> weights(cells), counts(cells);
    for (int i = 0; i < cells; ++i)
        weights[i] = std::exp(logDensity(from + (i + 0.5) * width));
    pyre::DrawState state{.seed = std::bit_cast<uint64_t>(law.a + law.b), .inModel = true};
    int outside = 0;
    for (int i = drawCount(); i > 0; --i) {
        const double cell = (position(law.draw(state)) - from) / width;
        if (cell >= 0 && cell < cells)
            ++counts[static_cast<size_t>(cell)];
        else
            ++outside;
    }
    CAPTURE(law.info().name, law.a, law.b);
    CHECK(outside == 0);
    CHECK(misfit(weights, counts) < 4.5);
}

void checkNormalLimit(const Law& law, double mean, double variance) {
    checkCells(
        law, -7, 7, 10000, [&](double x) { return (x - mean) / std::sqrt(variance); },
        [](double z) { return -z * z / 2; });
}

void checkEvenlySpread(const Law& law, int cells, const Curve& cellOf) {
    checkCells(law, 0, cells, cells, cellOf, [](double) { return 0; });
}

long double logPoisson(long double k, long double mean) {
    return k * std::log(mean) - mean - std::lgamma(k + 1);
}

long double logBinomial(long double k, long double n, long double p) {
    return logPoisson(k, n * p) + logPoisson(n - k, n * (1 - p)) - logPoisson(n, n);
}

void checkCounts(const Law& law, double mean, double variance, double most, const Curve& logProbability) {
    const double reach = 7 * std::sqrt(variance) + 10;
    const double first = std::max(std::floor(mean - reach), 0.0);
    const double last = std::min(std::ceil(mean + reach), most);
    checkCells(
        law, first - 0.5, last + 0.5, static_cast<int>(last - first) + 1,
        [](double k) { return std::floor(k) == k ? k : NAN; }, logProbability);
}

} // namespace

TEST_CASE("the test of fit notices a tail that is too light") {
    std::vector<double> weights(10000, 1), counts(10000, 100);
    CHECK(misfit(weights, counts) < 0);
    std::fill_n(counts.end() - 3, 3, 0);
    CHECK(misfit(weights, counts) > 4.5);
}

TEST_CASE("uniform, normal and whole draws follow their distributions") {
    checkEvenlySpread({Distribution::Uniform}, 100000, [](double u) { return u * 100000; });
    checkNormalLimit({Distribution::Normal}, 0, 1);
    checkEvenlySpread({Distribution::Integer, 6}, 6, [](double k) { return k; });
    for (const double n : {1e9, 0x1.8p52 + 1, 0x1p53}) {
        checkEvenlySpread({Distribution::Integer, n}, 1000, [&](double k) { return k / n * 1000; });
        checkEvenlySpread({Distribution::Integer, n}, 10, [](double k) { return std::fmod(k, 10); });
    }
}

TEST_CASE("gamma draws follow their distribution") {
    for (const double shape : {0.04, 0.5, 0.999, 1.0, 2.5, 30.0, 1e6}) {
        const double reach = 7 / std::sqrt(shape);
        checkCells(
            {Distribution::Gamma, shape}, -reach - 22 / shape, std::log1p(reach + 22 / shape), 50000,
            [&](double x) { return std::log(x / shape); },
            [&](double s) { return shape * (s - std::expm1(s)); });
    }
    checkNormalLimit({Distribution::Gamma, 1e18}, 1e18, 1e18);
}

TEST_CASE("beta draws follow their distribution") {
    for (const auto& [a, b] :
         {std::pair{0.3, 0.8}, {0.1, 4.0}, {1.0, 1.0}, {2.5, 0.9}, {2.0, 5.0}, {1e5, 3e7}})
        checkEvenlySpread({Distribution::Beta, a, b}, 10000,
                          [a = a, b = b](double x) { return pyre::scalar::betaCdf(x, a, b) * 10000; });
}

TEST_CASE("Student's t draws follow their distribution") {
    for (const double df : {0.035, 0.5, 1.0, 2.0, 4.0, 30.0, 1e5}) {
        // s = asinh(x / sqrt(df)) has the density cosh(s)^-df.
        const double reach = 7 / std::sqrt(df) + 22 / df;
        checkCells(
            {Distribution::StudentT, df}, -reach, reach, 50000,
            [&](double x) { return std::asinh(x / std::sqrt(df)); },
            [&](double s) { return -df * std::log(std::cosh(s)); });
    }
    checkNormalLimit({Distribution::StudentT, 1e300}, 0, 1);
}

TEST_CASE("Poisson draws follow their distribution") {
    for (const double mean : {0.001, 0.7, 5.0, 31.99, 32.0, 45.3, 1000.0, 1e7})
        checkCounts({Distribution::Poisson, mean}, mean, mean, kInfinity,
                    [&](double k) { return logPoisson(k, mean); });
    checkNormalLimit({Distribution::Poisson, 0x1p52}, 0x1p52, 0x1p52);
    checkEvenlySpread({Distribution::Poisson, 0x1p52}, 8, [](double k) { return std::fmod(k, 8); });
}

TEST_CASE("binomial draws follow their distribution") {
    const std::pair<double, double> cases[] = {{1, 0.3},    {5, 0.5},    {20, 0.9},  {63, 0.5},
                                               {64, 0.5},   {100, 0.33}, {1e3, 0.8}, {1e6, 1e-8},
                                               {1e6, 3e-5}, {1e6, 4e-5}, {1e6, 0.4}, {1e6, 0.999999}};
    for (const auto& [n, p] : cases)
        checkCounts({Distribution::Binomial, n, p}, n * p, n * p * (1 - p), n,
                    [&](double k) { return logBinomial(k, n, p); });
    for (const double mean : {0.5, 20.0, 50.0})
        checkCounts({Distribution::Binomial, 0x1p53, mean * 0x1p-53}, mean, mean, kInfinity,
                    [&](double k) { return logPoisson(k, mean); });
    checkNormalLimit({Distribution::Binomial, 0x1p53, 0.75}, 0x1.8p52, 0x1.8p50);
    checkEvenlySpread({Distribution::Binomial, 0x1p53, 0.5}, 8, [](double k) { return std::fmod(k, 8); });
}

// Sampling cannot see a fault of one part in a million. These conditions make the method exact.
TEST_CASE("the hat of the rejection method covers the probabilities, and the squeezes enclose them") {
    std::mt19937_64 random(1);
    int uncovered = 0, unenclosed = 0;
    double worst = 0;
    for (int trial = 0; trial < 900; ++trial) {
        const double mean = math::kLeastMeanForRejection * std::exp(10 * std::pow(unitFrom(random), 4));
        const double n = trial % 3 == 0 ? 0 : std::ceil(mean * (trial % 3 == 1 ? 2 : 2 / unitFrom(random)));
        const math::Hat<double> hat(mean, n > 0 ? mean / n : 0);
        for (double u = unitFrom(random) / 500 - 0.5; u < 0.5; u += 1.0 / 500) {
            const auto [offset, height] = hat.at(u);
            const double k = std::floor(mean + 0.5 + offset);
            if (k < 0 || (n > 0 && k > n))
                continue;
            const double y = k + 0.5 - mean;
            const double level = math::logHeight(y, mean);
            uncovered += level + (n > 0 ? math::logHeight(1 - y, n - mean) : 0) > std::log(height);
            const auto [below, above] = math::boundsOfLogHeight(y, 1 / mean);
            unenclosed += level < below - 1e-12 || level > above;
            const double truth = std::exp(logPoisson(k, mean));
            worst = std::max(worst, std::fabs(std::exp(level) / std::sqrt(2 * M_PI * mean) - truth));
        }
    }
    CHECK(uncovered == 0);
    CHECK(unenclosed == 0);
    CHECK(worst < 5e-15);
}

TEST_CASE("every draw advances by one, and stays in its range at the limits of its parameters") {
    for (const Law& law : allLaws()) {
        const bool counts = law.distribution == Distribution::Integer ||
                            law.distribution == Distribution::Poisson ||
                            law.distribution == Distribution::Binomial;
        const double most = law.distribution == Distribution::Integer    ? law.a - 1
                            : law.distribution == Distribution::Binomial ? law.a
                            : law.distribution == Distribution::Poisson  ? law.a * 2000
                            : law.distribution == Distribution::Beta     ? 1
                                                                         : kInfinity;
        pyre::DrawState state{.seed = 3}, plain = state;
        int wrong = 0;
        for (int i = 0; i < 600; ++i) {
            const double x = law.draw(state);
            wrong += !(x <= most);
            wrong += counts && (std::floor(x) != x || std::signbit(x));
            wrong += law.distribution == Distribution::Binomial && std::floor(law.b) == law.b &&
                     x != law.a * law.b;
            pyre::scalar::randomUniform(plain);
            if (i % 3 != 0)
                wrong += pyre::scalar::randomUniform(state) != pyre::scalar::randomUniform(plain);
        }
        CAPTURE(law.info().name, law.a, law.b);
        CHECK(wrong == 0);
    }
}
