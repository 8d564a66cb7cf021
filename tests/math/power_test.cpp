#include "runtime/math/power.h"
#include "tests/math/samples.h"

#include <catch2/catch.hpp>

using namespace test;

namespace {

const double kSpecial[] = {0,      0.5,   1,      2,      3,      2.5,          0x1p-1074, 0x1p-1022,
                           0x1p52, 1e300, 0x1p53, 0x1p63, 0x1p64, 0x1p53 - 1.0, kInfinity, NAN};

template <typename Visit>
void forEachSpecialPair(Visit visit) {
    for (const double x : kSpecial)
        for (const double y : kSpecial)
            for (const int signs : {0, 1, 2, 3})
                visit(signs & 1 ? -x : x, signs & 2 ? -y : y);
}

} // namespace

TEST_CASE("power has the special cases of C's pow") {
    forEachSpecialPair([](double x, double y) {
        CAPTURE(x, y);
        const double expected = std::pow(x, y);
        if (std::isnormal(expected))
            CHECK(pyre::power(x, y) == Approx(expected).epsilon(3e-16));
        else
            CHECK(sameBits(pyre::power(x, y), expected));
    });
}

TEST_CASE("power is within one unit in the last place over its whole range") {
    std::mt19937_64 random(1);
    long double worst = 0;
    for (int i = 0; i < 300000; ++i) {
        const double x = i % 3 == 0   ? std::bit_cast<double>(random() % 0x7FF0000000000000)
                         : i % 3 == 1 ? 0.5 + 1.5 * unitFrom(random)
                                      : 1 + std::ldexp(unitFrom(random) - 0.5, -(i % 50));
        const double y = (1453 * unitFrom(random) - 744) / std::log(x);
        const long double wide = std::pow(static_cast<long double>(x), static_cast<long double>(y));
        const auto rounded = static_cast<double>(wide);
        const long double error =
            std::fabs(pyre::power(x, y) - wide) / (std::nextafter(rounded, kInfinity) - rounded);
        if (!(error <= worst))
            worst = error;
    }
    CHECK(worst < 1);
}

TEST_CASE("a whole power of a whole number is exact where a double can hold it") {
    int wrong = 0;
    for (int base = 2; base <= 3000; ++base) {
        double exact = base;
        for (int exponent = 1; std::isfinite(exact); ++exponent) {
            wrong += pyre::power(base, exponent) != exact;
            wrong += pyre::power(-base, exponent) != (exponent % 2 ? -exact : exact);
            if (std::fma(exact, base, -(exact * base)) != 0)
                break;
            exact *= base;
        }
    }
    for (int exponent = -1074; exponent < 0; ++exponent)
        wrong += pyre::power(2, exponent) != std::ldexp(1, exponent);
    CHECK(wrong == 0);
}

TEST_CASE("the bits of power are frozen") {
    std::mt19937_64 random(2);
    uint64_t hash = 0;
    for (int i = 0; i < 100000; ++i) {
        const double x = 20 * unitFrom(random);
        hash = (std::rotl(hash, 7) ^ std::bit_cast<uint64_t>(pyre::power(x, 200 * unitFrom(random) - 100))) *
               0x100000001B3;
    }
    CHECK(hash == 0x5560D7BD93FFA906);
}

TEST_CASE("floor and remainder agree with C's") {
    forEachSpecialPair([](double x, double y) {
        CAPTURE(x, y);
        CHECK(sameBits(pyre::floorOf(x), std::floor(x)));
        CHECK(sameBits(pyre::remainderOf(x, y), std::fmod(x, y)));
    });
    std::mt19937_64 random(3);
    int wrong = 0;
    for (int i = 0; i < 300000; ++i) {
        const double x = std::ldexp(static_cast<double>(static_cast<int64_t>(random()) >> i % 64), i % 3 - 1);
        const auto y = static_cast<double>(random() >> random() % 64);
        wrong +=
            !sameBits(pyre::remainderOf(x, y), std::fmod(x, y)) || !sameBits(pyre::floorOf(x), std::floor(x));
    }
    CHECK(wrong == 0);
}
