// The distribution functions and their quantiles against MPFR, by the textbook's methods and not by ours.
#include "tests/math/samples.h"
#include "tests/support/skip.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <cstdio>
#include <optional>

#ifdef HAS_MPFR
#include "tests/math/precise.h"
#endif

using namespace test;
using enum MathFunction;
namespace scalar = pyre::scalar;

#ifdef HAS_MPFR
namespace {

// Nothing where the method would take too long: in the middle of a very narrow distribution.
using Truth = std::optional<Precise>;

constexpr int kMostTerms = 4000;

// 1 / (1 + d(1) / (1 + d(2) / ...)), by Lentz's method. A tail beside 1 needs its digits down to 1e-100 of
// that.
template <typename Numerator>
Truth continuedFraction(const Numerator& numerator, double tolerance) {
    Precise c = 1;
    Precise d = 0;
    Precise value = 1;
    Precise before = 0;
    for (int n = 1; n < kMostTerms; ++n) {
        const Precise above = numerator(n);
        d = 1 / (1 + above * d);
        c = 1 + above / c;
        value = value * c * d;
        if (n % 4 == 0 && std::fabs((before / value - 1).rounded()) < tolerance)
            return 1 / value;
        before = n % 4 == 0 ? value : before;
    }
    return std::nullopt;
}

Precise logOf(const Precise& x) {
    return apply(mpfr_log, x);
}

Precise logGamma(const Precise& x) {
    return apply(mpfr_lngamma, x);
}

double toleranceFor(const Precise& shape) {
    return 1e-20 * std::min(shape.rounded(), 1.0);
}

Truth lowerBeta(const Precise& x, const Precise& y, const Precise& a, const Precise& b) {
    const Truth fraction = continuedFraction(
        [&](int n) {
            const int m = n / 2;
            return (n % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m)) * x / ((a + (n - 1)) * (a + n));
        },
        toleranceFor(a));
    const Precise logarithm = a * logOf(x) + b * logOf(y) + logGamma(a + b) - logGamma(a) - logGamma(b);
    return fraction ? Truth(apply(mpfr_exp, logarithm) / a * *fraction) : fraction;
}

Truth complement(const Truth& tail) {
    return tail ? Truth(1 - *tail) : tail;
}

Truth betaTail(const Precise& x, const Precise& y, const Precise& a, const Precise& b) {
    if (!(0 < x) || !(0 < y))
        return Precise(0 < x ? 1 : 0);
    return x * (a + b + 2) < a + 1 ? lowerBeta(x, y, a, b) : complement(lowerBeta(y, x, b, a));
}

Truth gammaTail(const Precise& x, const Precise& a, bool upper) {
    if (!(0 < x) || !(x < kInfinity))
        return Precise((0 < x) != upper ? 1 : 0);
    const bool isLow = x < a + 1;
    const Truth fraction = continuedFraction(
        [&](int n) {
            const int m = n / 2;
            if (isLow)
                return (n % 2 == 0 ? Precise(m) : -(a + m)) * x / ((a + (n - 1)) * (a + n));
            return (n % 2 == 0 ? Precise(m) : m + 1 - a) / x;
        },
        isLow ? toleranceFor(a) : 1e-20);
    if (!fraction)
        return std::nullopt;
    const Precise tail = apply(mpfr_exp, a * logOf(x) - x - logGamma(a)) / (isLow ? a : x) * *fraction;
    return isLow == upper ? 1 - tail : tail;
}

Truth cdfOf(MathFunction function, const Precise& x, const Precise& a, const Precise& b) {
    const Precise k = std::floor(x.rounded());
    switch (function) {
    case TCdf:
    case TQuantile: {
        const Truth both =
            std::isinf(x.rounded()) ? Precise(0) : betaTail(a / (a + x * x), x * x / (a + x * x), a / 2, 0.5);
        return both ? Truth(x < 0 ? *both / 2 : 1 - *both / 2) : both;
    }
    case GammaCdf:
    case GammaQuantile: return gammaTail(x, a, false);
    case BetaCdf:
    case BetaQuantile: return betaTail(x, 1 - x, a, b);
    case PoissonCdf: return k < 0 ? Precise(0) : k < kInfinity ? gammaTail(a, k + 1, true) : Precise(1);
    default: return k < 0 ? Precise(0) : k < a ? betaTail(1 - b, b, a - k, k + 1) : Precise(1);
    }
}

// Runs `errorOf` on many questions, most of which must have a truth.
template <typename ErrorOf>
void checkAccuracy(MathFunction function, const ErrorOf& errorOf) {
    const char* wanted = std::getenv("ASH_MATH_SAMPLES");
    const int count = wanted ? std::stoi(wanted) / 100 : 250;
    Precise::bits = 900;
    double worst = 0;
    int judged = 0;
    Question at{};
    for (const Question& question : questionsFor(function, count)) {
        const std::optional<double> error =
            errorOf(question, compute(function, question.point, question.a, question.b));
        judged += error ? 1 : 0;
        if (error && !(*error <= worst)) {
            worst = std::isnan(*error) ? kInfinity : *error;
            at = question;
        }
    }
    Precise::bits = 320;
    if (wanted)
        std::printf("%s: %.3g at %.17g, %.17g, %.17g, of %d\n", infoOf(function).name, worst, at.point, at.a,
                    at.b, judged);
    CAPTURE(infoOf(function).name, at.point, at.a, at.b);
    CHECK(worst <= 1e-12);
    CHECK(judged > count * 3 / 4);
}

} // namespace
#endif

TEST_CASE("the distribution functions are within 1e-12, in their tails and at extreme parameters") {
#ifdef HAS_MPFR
    const MathFunction function = GENERATE(TCdf, GammaCdf, BetaCdf, PoissonCdf, BinomialCdf);
    checkAccuracy(function, [&](const Question& question, double computed) -> std::optional<double> {
        const Truth truth = cdfOf(function, question.point, question.a, question.b);
        if (!truth)
            return std::nullopt;
        return std::fabs(((computed - *truth) / std::max(truth->rounded(), 0x1p-1022)).rounded());
    });
#else
    skip("MPFR was not found");
#endif
}

TEST_CASE("the true quantile lies within 1e-12 of ours") {
#ifdef HAS_MPFR
    const MathFunction function = GENERATE(TQuantile, GammaQuantile, BetaQuantile);
    checkAccuracy(function, [&](const Question& question, double computed) -> std::optional<double> {
        const double p = question.point;
        const double finite = std::clamp(computed, -1.79e308, 1.79e308);
        const double size = std::max(std::fabs(finite), 0x1p-1022);
        const bool isFlat = std::min(question.a, function == BetaQuantile ? question.b : 1) < 0.01;
        const double slack = isFlat ? 1e-14 * std::min(p, 1 - p) : 0;
        for (const double error : {1e-14, 1e-13, 1e-12}) {
            const Truth below =
                cdfOf(function, Precise(finite) - Precise(size) * error, question.a, question.b);
            const Truth above =
                cdfOf(function, Precise(finite) + Precise(size) * error, question.a, question.b);
            if (!below || !above)
                return std::nullopt;
            if ((*below - slack < p || computed == -kInfinity) &&
                (p < *above + slack || computed == kInfinity))
                return error;
        }
        return kInfinity;
    });
#else
    skip("MPFR was not found");
#endif
}

// MPFR has no truth there. The skewness is the only term beside the normal that shows.
TEST_CASE("the middle of a very narrow distribution is normal") {
    for (const double shape : {1e16, 1e20, 1e26})
        for (const double wanted : {-3.5, -1.0, 0.0, 0.3, 3.9}) {
            const double x = shape + wanted * std::sqrt(shape);
            const double z = (x - shape) / std::sqrt(shape);
            const double truth =
                scalar::normalCdf(z) - scalar::normalPdf(z) * (z * z - 1) / (3 * std::sqrt(shape));
            CAPTURE(shape, z);
            CHECK(std::fabs(scalar::gammaCdf(x, shape) / truth - 1) < 1e-12);
            CHECK(std::fabs(scalar::gammaQuantile(truth, shape) / x - 1) < 1e-15);
            const double share = 0.5 + wanted / std::sqrt(8 * shape);
            CHECK(std::fabs(scalar::betaCdf(share, shape, shape) /
                                scalar::normalCdf((share - 0.5) * std::sqrt(8 * shape)) -
                            1) < 1e-12);
        }
}

TEST_CASE("the quantile of a count is the least whose probability reaches p") {
    const auto [quantile, cdf] =
        GENERATE(std::pair{PoissonQuantile, PoissonCdf}, std::pair{BinomialQuantile, BinomialCdf});
    for (const auto& [p, a, b] : questionsFor(quantile, 5000)) {
        const double k = compute(quantile, p, a, b);
        const double reached = compute(cdf, k, a, b);
        CAPTURE(p, a, b, k);
        REQUIRE(reached >= p - 1e-12 * std::min(p, 1 - p));
        REQUIRE(compute(cdf, k - 1, a, b) < p);
        if (reached < 1)
            REQUIRE(compute(quantile, reached, a, b) == k);
    }
    CHECK(scalar::binomialQuantile(0.75, 2, 0.5) == 1);
    CHECK(scalar::binomialQuantile(0.5, 9, 0.5) == 4);
}

TEST_CASE("the distribution functions have their ends") {
    for (const MathFunction function : {TCdf, GammaCdf, BetaCdf, PoissonCdf, BinomialCdf}) {
        CHECK(compute(function, -kInfinity, 3, 0.5) == 0);
        CHECK(compute(function, kInfinity, 3, 0.5) == 1);
        CHECK(std::isnan(compute(function, NAN, 3, 0.5)));
        CHECK(std::isnan(compute(function, 0.5, -1, 0.5)));
    }
    for (const MathFunction function : {GammaQuantile, BetaQuantile, PoissonQuantile, BinomialQuantile})
        CHECK(compute(function, 0, 3, 0.5) == 0);
    for (const MathFunction function : {TQuantile, GammaQuantile, PoissonQuantile})
        CHECK(compute(function, 1, 3) == kInfinity);
    CHECK(scalar::tCdf(0, 4) == 0.5);
    CHECK(sameBits(scalar::tQuantile(0.5, 4), 0));
    CHECK(scalar::tQuantile(0, 4) == -kInfinity);
    CHECK(scalar::betaQuantile(1, 2, 3) == 1);
    CHECK(scalar::poissonCdf(0, 0) == 1);
    CHECK(scalar::poissonQuantile(1, 0) == 0);
    CHECK(scalar::binomialCdf(0, 5, 0) == 1);
    CHECK(scalar::binomialCdf(4, 5, 1) == 0);
    CHECK(scalar::binomialQuantile(0.1, 5, 1) == 5);
    CHECK(scalar::binomialQuantile(1, 5, 0.2) == 5);
}
