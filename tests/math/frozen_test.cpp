// Results that people have stored must come out the same for ever. A hash changes only to mend an error.
#include "tests/math/samples.h"

#include <catch2/catch.hpp>

#include <map>

using namespace test;

namespace {

using Hashes = std::map<std::string, uint64_t>;

void mix(uint64_t& hash, double value) {
    hash = (std::rotl(hash, 7) ^ (std::isnan(value) ? 1 : std::bit_cast<uint64_t>(value))) * 0x100000001B3;
}

void compare(const Hashes& found, const Hashes& frozen) {
    for (const auto& [name, hash] : found) {
        INFO("{\"" << name << "\", 0x" << std::hex << std::uppercase << hash << "},");
        CHECK((frozen.contains(name) && frozen.at(name) == hash));
    }
}

} // namespace

TEST_CASE("the bits of the math functions are frozen") {
    Hashes found;
    for (const MathFunction function : allFunctions()) {
        uint64_t& hash = found[infoOf(function).name];
        for (const auto& [a, b] : operandsFor(function, 30000))
            mix(hash, compute(function, a, b));
    }
    for (const MathFunction function : longFunctions())
        for (const auto& [point, a, b] : questionsFor(function, 5000))
            mix(found[infoOf(function).name], compute(function, point, a, b));
    const Hashes frozen{
        {"%", 0x7B0ADA0DDACDD96E},          {"acos", 0xC148AA43EB14FE94},
        {"asin", 0xFB3510BFB50A70E1},       {"atan", 0xABF69C27387CC64D},
        {"atan2", 0x8FD2324713B1567D},      {"cos", 0x1BCDED5FA3CF5622},
        {"erf", 0x81A68F4752E4233D},        {"exp", 0x17E35D58663E55CE},
        {"hypot", 0x91BC6AA65180A9E4},      {"log", 0xBFE9A4A0087480C8},
        {"log10", 0xC7C3A152CF39B2F7},      {"log2", 0xD36348A0220C18CD},
        {"max", 0x346CBBE5FC7E5532},        {"min", 0xB5740A948AE65A83},
        {"normal_cdf", 0xEB1388C78D9150FD}, {"normal_quantile", 0xBAFD80B376545618},
        {"pow", 0x28821C406AF2304D},        {"round", 0x118231D7CE82A8A},
        {"sin", 0xBD911A6D1F3599AB},        {"tan", 0xA9062F5BACA3ADDA},
        {"tanh", 0xF2687C3BB62102D5},
    };
    compare(found, frozen);
}

TEST_CASE("the bits of the distributions are frozen, inside models and outside") {
    Hashes found;
    for (const Law& law : allLaws()) {
        uint64_t& hash = found[law.info().name];
        pyre::DrawState outer{.seed = 42};
        pyre::DrawState inner{
            .seed = 0x123456789AB, .sample = 0x300000007, .stream = 1048575, .inModel = true};
        for (int i = 0; i < 10000; ++i) {
            mix(hash, law.draw(outer));
            mix(hash, law.draw(inner));
        }
    }
    const Hashes frozen{
        {"random", 0x35F6F0D4261FF791},        {"random_binomial", 0x74C94BF1C0933342},
        {"random_gamma", 0x645267F951A7411C},  {"random_int", 0xB1CAB6A60F6E66C8},
        {"random_normal", 0x3EF5B1FDB1D23F38}, {"random_poisson", 0x1E742382242CD8CE},
        {"random_t", 0xE8F6DE4901A222FD},
    };
    compare(found, frozen);
}
