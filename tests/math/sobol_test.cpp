#include "runtime/math/generic/sobol.h"
#include "runtime/math/random.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <cmath>
#include <set>

using namespace pyre;

namespace {

std::vector<double> drawsOf(uint64_t seed, uint64_t sample, uint64_t stream, size_t count) {
    DrawState state{.seed = seed, .sample = sample, .stream = stream, .inModel = true, .isSobol = true};
    std::vector<double> draws(count);
    for (double& draw : draws)
        draw = scalar::randomUniform(state);
    return draws;
}

} // namespace

// The same hash of the numbers that SciPy makes from Joe and Kuo's file.
TEST_CASE("Sobol's direction numbers are Joe and Kuo's") {
    uint64_t hash = 0;
    for (uint64_t dimension = 0; dimension < math::kSobolDimensions; ++dimension) {
        for (uint64_t bit = 0; bit < math::kSobolDigits; ++bit) {
            const uint64_t both =
                math::reverseHalves(math::sobolDirections()[dimension / 2 * math::kSobolDigits + bit]);
            hash = hash * 1000003 + static_cast<uint32_t>(both >> (dimension % 2 * 32));
        }
    }
    CHECK(hash == 0xE550744A83F18BFE);
}

TEST_CASE("each block of a scrambling's points is a net") {
    constexpr uint64_t kPoints = 64;
    const uint64_t start = GENERATE(uint64_t{0}, uint64_t{5} << 16, uint64_t{0xFFFFFFC0}, uint64_t{3} << 40);
    const uint64_t stream = GENERATE(0, 9);
    CAPTURE(start, stream);
    std::vector<std::set<int>> strata(math::kSobolDimensions);
    std::set<std::pair<int, int>> squares;
    for (uint64_t point = start; point < start + kPoints; ++point) {
        const std::vector<double> draws = drawsOf(11, point * kScramblings + 7, stream, strata.size());
        for (size_t dimension = 0; dimension < draws.size(); ++dimension)
            strata[dimension].insert(static_cast<int>(draws[dimension] * kPoints));
        squares.emplace(static_cast<int>(draws[0] * 8), static_cast<int>(draws[1] * 8));
    }
    CHECK(std::ranges::all_of(strata, [](const std::set<int>& own) { return own.size() == kPoints; }));
    CHECK(squares.size() == kPoints);
}

// Each point then lies in its stratum by itself. A shift, or a linear scrambling, would give another
// variance, or the same with rare large errors.
TEST_CASE("the scrambling is nested: its errors are those of independent strata") {
    constexpr int kPoints = 256, kSeeds = 1500;
    const size_t dimension = GENERATE(0, 1, 6);
    double sum = 0, squares = 0, fourths = 0;
    for (uint64_t seed = 0; seed < kSeeds; ++seed) {
        double total = -kPoints / 2.0;
        for (uint64_t point = 0; point < kPoints; ++point)
            total += drawsOf(seed / 32, point * kScramblings + seed % 32, 0, dimension + 1).back();
        const double standard = total * std::sqrt(12.0 * kPoints);
        sum += standard / kSeeds;
        squares += standard * standard / kSeeds;
        fourths += std::pow(standard, 4) / kSeeds;
    }
    CHECK(std::abs(sum) < 0.1);
    CHECK(squares == Approx(1).margin(0.15));
    CHECK(fourths / (squares * squares) == Approx(3).margin(0.6));
}

TEST_CASE("draws past the last dimension are the independent ones") {
    const std::vector<double> draws = drawsOf(3, 77, 2, math::kSobolDimensions + 3);
    DrawState independent{.seed = 3, .sample = 77, .stream = 2, .inModel = true};
    for (size_t number = 0; number < draws.size(); ++number)
        REQUIRE((scalar::randomUniform(independent) == draws[number]) == (number >= math::kSobolDimensions));
}
