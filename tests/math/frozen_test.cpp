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
        {"%", 0x7B0ADA0DDACDD96E},
        {"acos", 0xC148AA43EB14FE94},
        {"asin", 0xFB3510BFB50A70E1},
        {"atan", 0xABF69C27387CC64D},
        {"atan2", 0x8FD2324713B1567D},
        {"cos", 0x1BCDED5FA3CF5622},
        {"erf", 0x81A68F4752E4233D},
        {"exp", 0x17E35D58663E55CE},
        {"hypot", 0x91BC6AA65180A9E4},
        {"log", 0xBFE9A4A0087480C8},
        {"log10", 0xC7C3A152CF39B2F7},
        {"log2", 0xD36348A0220C18CD},
        {"max", 0x346CBBE5FC7E5532},
        {"min", 0xB5740A948AE65A83},
        {"normal_cdf", 0xEB1388C78D9150FD},
        {"normal_quantile", 0xBAFD80B376545618},
        {"pow", 0x28821C406AF2304D},
        {"round", 0x118231D7CE82A8A},
        {"sin", 0xBD911A6D1F3599AB},
        {"tan", 0xA9062F5BACA3ADDA},
        {"tanh", 0xF2687C3BB62102D5},
        {"beta_cdf", 0xAAAF04B34DAA8CE7},
        {"beta_quantile", 0x24428414FE19F419},
        {"binomial_cdf", 0xEB99F58ED53E5DA2},
        {"binomial_quantile", 0xC620742B4E0A4A0},
        {"cosh", 0x91E33AACB3C86DFF},
        {"erfc", 0xD867D4636D5CFF8D},
        {"expm1", 0xE3EB9A8E4C4E38F5},
        {"gamma_cdf", 0x3B5488A5321591E9},
        {"gamma_quantile", 0xA002C958988B1D5D},
        {"log1p", 0x90177EBEF6A78903},
        {"log_gamma", 0xCEAAA8D5D5548C30},
        {"normal_pdf", 0xCFA0027E548A199B},
        {"poisson_cdf", 0x38F46B95428B9BE1},
        {"poisson_quantile", 0x2700BFC06549C232},
        {"round_to", 0xB8597E0703182E35},
        {"sinh", 0xA182B69C6727F03D},
        {"t_cdf", 0x2FD7724F629AB40B},
        {"t_quantile", 0x243ED3BA4867592E},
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
        {"random_t", 0xE8F6DE4901A222FD},      {"random_beta", 0xDCEE174E0186EE1},
    };
    compare(found, frozen);
}
