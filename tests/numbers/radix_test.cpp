#include "stdlib/numbers/radix.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <random>
#include <vector>

namespace {

std::vector<double> sample(int kind, size_t count, std::mt19937_64& random) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    constexpr double kCorners[] = {0.0, -0.0, 5e-324, -5e-324, kInfinity, -kInfinity, 1, 1.7e308};
    std::normal_distribution<double> normal;
    const auto draw = [&](size_t i) -> double {
        switch (kind) {
        case 0: return normal(random);
        case 1: return std::bit_cast<double>(random() & ~(uint64_t{1} << 52)); // any exponent, but no NaN's
        case 2: return kCorners[random() % 8];
        case 3: return kCorners[random() % 4];
        case 4: return i % 1000 == 0 ? 1e300 : 100 + static_cast<double>(random() % 5000) * 0x1p-46;
        case 5: return std::bit_cast<double>((random() >> 2) >> random() % 62); // crowded at every scale
        default: return -static_cast<double>(i);
        }
    };
    std::vector<double> numbers(count);
    for (size_t i = 0; i < count; ++i)
        numbers[i] = draw(i);
    return numbers;
}

} // namespace

TEST_CASE("sorting and selecting by bits agree with a stable sort") {
    const int kind = GENERATE(range(0, 7));
    const size_t count = GENERATE(1, 2, 24, 25, 1000, 40'000);
    CAPTURE(kind, count);
    std::mt19937_64 random(count);
    const std::vector<double> numbers = sample(kind, count, random);
    std::vector<double> expected = numbers;
    std::ranges::stable_sort(expected);

    std::vector<double> sorted(count);
    REQUIRE(ash::sortNumbers(numbers, sorted));
    CHECK(std::memcmp(sorted.data(), expected.data(), count * sizeof(double)) == 0);

    std::vector<size_t> ranks{0, 0, count - 1};
    std::generate_n(std::back_inserter(ranks), 20, [&] { return random() % count; });
    std::ranges::sort(ranks);
    std::vector<double> found(ranks.size());
    ash::selectNumbers(numbers, ranks, found.data());
    CHECK(std::ranges::equal(found, ranks, {}, {}, [&](size_t rank) { return expected[rank]; }));
}
