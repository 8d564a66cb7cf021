#include "tests/math/samples.h"
#include "tests/support/skip.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <array>
#include <cstdio>

#ifdef HAS_MPFR
#include "tests/math/precise.h"
#endif

using namespace test;
namespace scalar = pyre::scalar;

#ifdef HAS_MPFR
namespace {

// One step of Newton's method from a result that is nearly right. One that is not moves, and so fails.
Precise quantileNear(double x, double p) {
    if (!(p > 0 && p < 1))
        return p == 0 ? -kInfinity : p == 1 ? kInfinity : NAN;
    return x - (preciseNormalCdf(x) - p) / preciseNormalDensity(x);
}

int logOfAbsoluteGamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
    int sign = 0;
    return mpfr_lgamma(result, &sign, x, rounding);
}

Precise truthOf(MathFunction function, const Precise& a, const Precise& b, double computed) {
    switch (function) {
    case MathFunction::Power: return apply(mpfr_pow, a, b);
    case MathFunction::Exp: return apply(mpfr_exp, a);
    case MathFunction::Log: return apply(mpfr_log, a);
    case MathFunction::Log2: return apply(mpfr_log2, a);
    case MathFunction::Log10: return apply(mpfr_log10, a);
    case MathFunction::Sin: return apply(mpfr_sin, a);
    case MathFunction::Cos: return apply(mpfr_cos, a);
    case MathFunction::Tan: return apply(mpfr_tan, a);
    case MathFunction::Asin: return apply(mpfr_asin, a);
    case MathFunction::Acos: return apply(mpfr_acos, a);
    case MathFunction::Atan: return apply(mpfr_atan, a);
    case MathFunction::Atan2: return apply(mpfr_atan2, a, b);
    case MathFunction::Tanh: return apply(mpfr_tanh, a);
    case MathFunction::Hypot: return apply(mpfr_hypot, a, b);
    case MathFunction::Erf: return apply(mpfr_erf, a);
    case MathFunction::NormalCdf: return preciseNormalCdf(a);
    case MathFunction::NormalPdf: return preciseNormalDensity(a);
    case MathFunction::Log1p: return apply(mpfr_log1p, a);
    case MathFunction::Expm1: return apply(mpfr_expm1, a);
    case MathFunction::Erfc: return apply(mpfr_erfc, a);
    case MathFunction::Sinh: return apply(mpfr_sinh, a);
    case MathFunction::Cosh: return apply(mpfr_cosh, a);
    case MathFunction::LogGamma: return apply(logOfAbsoluteGamma, a);
    default: return quantileNear(computed, a.rounded());
    }
}

// Relative, or in units of the last place. A truth that is 0, infinite or NaN must be met exactly.
double errorOf(double computed, const Precise& truth, bool relative) {
    const double rounded = truth.rounded();
    if (!std::isfinite(rounded) || !std::isfinite(computed) || (rounded == 0 && computed == 0))
        return sameBits(computed, rounded) ? 0 : kInfinity;
    const double size = std::max(std::fabs(rounded), 0x1p-1022);
    return std::fabs(
        ((computed - truth) / (relative ? size : std::ldexp(1, std::ilogb(size) - 52))).rounded());
}

} // namespace
#endif

TEST_CASE("the functions are as accurate as promised, and have C's special cases") {
#ifdef HAS_MPFR
    const char* wanted = std::getenv("ASH_MATH_SAMPLES");
    for (const MathFunction function : allFunctions()) {
        using enum MathFunction;
        if (function == Remainder || function == Round || function == Min || function == Max ||
            function == RoundTo)
            continue;
        const bool relative = function >= MathFunction::Erf;
        double worst = 0;
        std::pair<double, double> at;
        for (const auto& [a, b] : operandsFor(function, wanted     ? std::stoi(wanted)
                                                        : relative ? 4000
                                                                   : 10000)) {
            const double computed = compute(function, a, b);
            double error = errorOf(computed, truthOf(function, a, b, computed), relative);
            if (function == LogGamma && a < 0) // beside its zeros there, the error is absolute
                error *= std::min(std::fabs(computed), 1.0);
            if (error > worst) {
                worst = error;
                at = {a, b};
            }
        }
        if (wanted)
            std::printf("%s: %.3g at %a, %a\n", infoOf(function).name, worst, at.first, at.second);
        CAPTURE(infoOf(function).name, at.first, at.second);
        CHECK(worst <= (relative ? 1e-14 : 2));
    }
#else
    skip("MPFR was not found");
#endif
}

TEST_CASE("the functions meet the round values that people check") {
    for (int exponent = -1074; exponent < 1024; ++exponent)
        REQUIRE(scalar::log2(std::ldexp(1, exponent)) == exponent);
    for (int exponent = -307; exponent <= 308; ++exponent)
        REQUIRE(scalar::log10(std::stod("1e" + std::to_string(exponent))) == exponent);
    CHECK(scalar::exp(0) == 1);
    CHECK(scalar::exp(1) == M_E);
    CHECK(scalar::log(M_E) == 1);
    CHECK(scalar::log(2) == M_LN2);
    CHECK(scalar::sin(M_PI_2) == 1);
    CHECK(scalar::cos(0) == 1);
    CHECK(scalar::cos(M_PI) == -1);
    CHECK(scalar::asin(1) == M_PI_2);
    CHECK(scalar::acos(-1) == M_PI);
    CHECK(scalar::atan(1) == M_PI_4);
    CHECK(scalar::atan(kInfinity) == M_PI_2);
    CHECK(scalar::atan2(0, -0.0) == M_PI);
    CHECK(scalar::atan2(-kInfinity, -kInfinity) == -3 * M_PI_4);
    CHECK(scalar::hypot(3, 4) == 5);
    CHECK(scalar::tanh(kInfinity) == 1);
    CHECK(scalar::erf(-kInfinity) == -1);
    CHECK(scalar::normalCdf(0) == 0.5);
    CHECK(scalar::normalCdf(kInfinity) == 1);
}

TEST_CASE("rounding, minimum and maximum are exact") {
    int wrong = 0;
    for (const auto& [a, b] : operandsFor(MathFunction::Min, 20000)) {
        const bool first = a < b || (a == b && std::signbit(a));
        const bool unordered = std::isunordered(a, b);
        wrong += !sameBits(scalar::min(a, b), unordered ? NAN : first ? a : b);
        wrong += !sameBits(scalar::max(a, b), unordered ? NAN : first ? b : a);
        wrong += !sameBits(scalar::round(a), std::round(a)) || !sameBits(scalar::ceil(a), std::ceil(a));
    }
    CHECK(wrong == 0);
}

TEST_CASE("rounding to decimals goes by the exact value") {
    std::mt19937_64 random(3);
    for (int i = 0; i < 20000; ++i) {
        const int decimals = static_cast<int>(random() % 9);
        // Many of these lie beside a half.
        const double x = static_cast<double>(random() % 2'000'000) / std::pow(10, decimals + 1);
        std::array<char, 64> text{};
        std::snprintf(text.data(), text.size(), "%.*f", decimals, x);
        const bool isTie =
            std::fma(x, std::pow(10, decimals), -std::floor(x * std::pow(10, decimals))) == 0.5 &&
            std::fmod(std::ldexp(x, decimals + 1), 1) == 0;
        CAPTURE(x, decimals);
        REQUIRE((isTie ? scalar::roundTo(x, decimals) > x
                       : scalar::roundTo(x, decimals) == std::stod(text.data())));
    }
    CHECK(scalar::roundTo(-1250, -2) == -1300);
    CHECK(scalar::roundTo(1e300, 22) == 1e300);
}

// The VM keeps its other values among the NaNs with a payload.
TEST_CASE("no function makes a NaN with a payload") {
    for (const MathFunction function : allFunctions()) {
        int wrong = 0;
        for (const auto& [a, b] : operandsFor(function, 20000))
            if (const double result = compute(function, a, b); std::isnan(result))
                wrong += std::bit_cast<uint64_t>(result) << 13 != 0;
        CAPTURE(infoOf(function).name);
        CHECK(wrong == 0);
    }
}
