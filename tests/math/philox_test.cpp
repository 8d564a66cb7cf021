#include "runtime/math/philox.h"
#include "runtime/math/random.h"

#include <catch2/catch.hpp>

#include <cmath>

using pyre::philox;
using pyre::PhiloxBlock;

TEST_CASE("Philox gives its authors' known answers") {
    CHECK(philox({0, 0, 0, 0}, 0) == PhiloxBlock{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
    CHECK(philox({~0U, ~0U, ~0U, ~0U}, ~0ULL) == PhiloxBlock{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
    CHECK(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822) ==
          PhiloxBlock{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("draws take the counters that the manual gives") {
    using Wide = unsigned __int128;
    constexpr uint64_t kSeed = 0x500000009;
    constexpr uint32_t kStream = 1048575;
    const auto half = [](const pyre::PhiloxBlock& counter, size_t which) {
        const pyre::PhiloxBlock block = pyre::philox(counter, kSeed);
        return block[2 * which] | uint64_t{block[2 * which + 1]} << 32;
    };
    const auto uniform = [](uint64_t x) { return (static_cast<double>(x >> 12) + 0.5) * 0x1p-52; };
    for (const bool inModel : {false, true}) {
        pyre::DrawState forUniform{
            .seed = kSeed, .sample = 0x300000007, .stream = kStream, .inModel = inModel};
        pyre::DrawState forInt = forUniform, forT = forUniform;
        int wrong = 0, carries = 0;
        for (uint32_t j = 0; j < 40000; ++j) {
            const auto own =
                inModel ? pyre::PhiloxBlock{7, 3, j / 2, 1 + 4 * kStream} : pyre::PhiloxBlock{j / 2, 0, 0, 2};
            pyre::PhiloxBlock extra = own;
            extra[3] = 3 + (j % 2 << 22) + (inModel ? 4 * kStream : 1 << 23);
            const uint64_t x = half(own, j % 2);
            wrong += pyre::scalar::randomUniform(forUniform) != uniform(x);

            const Wide n = (uint64_t{1} << 53) - 111;
            const auto whole = static_cast<double>((x * n + (half(extra, 0) * n >> 64)) >> 64);
            carries += whole != static_cast<double>(x * n >> 64);
            wrong += pyre::scalar::randomInt(forInt, static_cast<double>(n)) != whole;

            const double radius = std::sqrt(5 * std::expm1(-0.4 * std::log(uniform(half(extra, 0)))));
            const double t = radius * std::sin(M_PI * (uniform(half(extra, 1)) - 0.5));
            wrong += !(std::fabs(pyre::scalar::randomT(forT, 5) / t - 1) < 1e-14);
        }
        CHECK(wrong == 0);
        CHECK(carries > 0);
    }
}
