// The functions and distributions under test, and operands that reach every part of them.
#pragma once

#include "runtime/ir/kernel.h"
#include "runtime/math/exact.h"
#include "runtime/math/functions.h"
#include "runtime/math/random.h"

#include <array>
#include <random>

namespace test {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

inline bool sameBits(double a, double b) {
    return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b) || (std::isnan(a) && std::isnan(b));
}

// From the generator's bits alone, so that the samples are the same with every standard library.
inline double unitFrom(std::mt19937_64& random) {
    return static_cast<double>(random() >> 11) * 0x1p-53;
}

inline std::vector<double> specialOperands() {
    std::vector<double> operands{0, 0x1p-1074, 0x1p-1022, 0x1p-11, 0.5, 0.625, 1, 2, 2.5, 3, 20, 38, 40};
    operands.insert(operands.end(),
                    {708, 709.78, 710, 745, 746, 750, 0x1p36, 0x1p52, 0x1p53, 0x1p63, 0x1p64});
    // The second is the double nearest to a multiple of pi/2.
    operands.insert(operands.end(), {0x1.921fb54442d18p0, 0x1.6ac5b262ca1ffp849, 1e300, kInfinity, NAN});
    for (size_t i = 0, count = operands.size(); i < count; ++i)
        for (const double towards : {0.0, kInfinity})
            operands.push_back(std::nextafter(operands[i], towards));
    for (size_t i = 0, count = operands.size(); i < count; ++i)
        operands.push_back(-operands[i]);
    return operands;
}

inline double anyOperand(std::mt19937_64& random) {
    const double unit = unitFrom(random);
    const double sign = random() % 3 == 0 ? -1 : 1;
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    switch (below(10)) {
    case 0: return sign * std::bit_cast<double>(random() % 0x7FF0000000000000);
    case 1: return sign * std::ldexp(1 + unit, below(100) - 40);
    case 2: return sign * std::ldexp(unit, -1010 - below(50));
    case 3: return 1 + sign * std::ldexp(unit, -below(54));
    case 4: return sign * std::floor(std::ldexp(unit, below(45))) * 0x1.921fb54442d18p0;
    case 5: return (unit - 0.5) * 1500;
    case 6: return (unit - 0.5) * 80;
    case 7: return sign * unit * 4;
    default: return sign * unit;
    }
}

using pyre::ir::Distribution;
using pyre::ir::MathFunction;

// What the builtin or operator calls.
inline double compute(MathFunction function, double a, double b, double c = 0) {
    namespace scalar = pyre::scalar;
    switch (function) {
    case MathFunction::Remainder: return pyre::remainderOf(a, b);
    case MathFunction::Power: return scalar::pow(a, b);
    case MathFunction::Exp: return scalar::exp(a);
    case MathFunction::Log: return scalar::log(a);
    case MathFunction::Log2: return scalar::log2(a);
    case MathFunction::Log10: return scalar::log10(a);
    case MathFunction::Sin: return scalar::sin(a);
    case MathFunction::Cos: return scalar::cos(a);
    case MathFunction::Tan: return scalar::tan(a);
    case MathFunction::Asin: return scalar::asin(a);
    case MathFunction::Acos: return scalar::acos(a);
    case MathFunction::Atan: return scalar::atan(a);
    case MathFunction::Atan2: return scalar::atan2(a, b);
    case MathFunction::Tanh: return scalar::tanh(a);
    case MathFunction::Hypot: return scalar::hypot(a, b);
    case MathFunction::Erf: return scalar::erf(a);
    case MathFunction::NormalCdf: return scalar::normalCdf(a);
    case MathFunction::NormalQuantile: return scalar::normalQuantile(a);
    case MathFunction::Round: return scalar::round(a);
    case MathFunction::Min: return scalar::min(a, b);
    case MathFunction::Log1p: return scalar::log1p(a);
    case MathFunction::Expm1: return scalar::expm1(a);
    case MathFunction::Erfc: return scalar::erfc(a);
    case MathFunction::Sinh: return scalar::sinh(a);
    case MathFunction::Cosh: return scalar::cosh(a);
    case MathFunction::LogGamma: return scalar::logGamma(a);
    case MathFunction::NormalPdf: return scalar::normalPdf(a);
    case MathFunction::RoundTo: return scalar::roundTo(a, b);
    case MathFunction::TCdf: return scalar::tCdf(a, b);
    case MathFunction::TQuantile: return scalar::tQuantile(a, b);
    case MathFunction::GammaCdf: return scalar::gammaCdf(a, b);
    case MathFunction::GammaQuantile: return scalar::gammaQuantile(a, b);
    case MathFunction::BetaCdf: return scalar::betaCdf(a, b, c);
    case MathFunction::BetaQuantile: return scalar::betaQuantile(a, b, c);
    case MathFunction::PoissonCdf: return scalar::poissonCdf(a, b);
    case MathFunction::PoissonQuantile: return scalar::poissonQuantile(a, b);
    case MathFunction::BinomialCdf: return scalar::binomialCdf(a, b, c);
    case MathFunction::BinomialQuantile: return scalar::binomialQuantile(a, b, c);
    case MathFunction::Max: break;
    }
    return scalar::max(a, b);
}

inline const pyre::ir::FunctionInfo& infoOf(MathFunction function) {
    return pyre::ir::kMathFunctions[static_cast<size_t>(function)];
}

// All but the long ones, which probabilities_test.cpp has.
inline std::vector<MathFunction> allFunctions() {
    std::vector<MathFunction> functions(static_cast<size_t>(MathFunction::TCdf));
    for (size_t i = 0; i < functions.size(); ++i)
        functions[i] = static_cast<MathFunction>(i);
    return functions;
}

// The special operands, in all pairs if the function takes two, and so many others.
inline std::vector<std::pair<double, double>> operandsFor(MathFunction function, int count) {
    std::vector<std::pair<double, double>> operands;
    const std::vector<double> special = specialOperands();
    for (const double a : special)
        for (const double b : infoOf(function).operands == 2 ? special : std::vector{0.0})
            operands.emplace_back(a, b);
    std::mt19937_64 random(static_cast<uint64_t>(function));
    for (int i = 0; i < count; ++i) {
        const double a = anyOperand(random);
        const bool takesDecimals = function == MathFunction::RoundTo;
        operands.emplace_back(a,
                              takesDecimals ? static_cast<double>(random() % 45) - 22 : anyOperand(random));
    }
    return operands;
}

struct Question {
    double point, a, b;
};

inline double anyShape(std::mt19937_64& random) {
    const int widest = std::array{3, 3, 8, 20, 60, 330}[random() % 6];
    const double unit = unitFrom(random);
    const double shape = std::ldexp(1 + unit, static_cast<int>(random() % (2 * widest + 1)) - widest);
    return random() % 5 == 0 ? std::ceil(shape * 2) / 2 : shape;
}

inline double anyProbability(std::mt19937_64& random) {
    const double unit = (unitFrom(random) + 0x1p-54) * (1 - 0x1p-52);
    switch (random() % 5) {
    case 0: return std::ldexp(unit, -static_cast<int>(random() % 1000));
    case 1: return std::ldexp(unit, -static_cast<int>(random() % 40));
    case 2: return 1 - std::ldexp(1 + unit, -2 - static_cast<int>(random() % 51));
    default: return unit;
    }
}

// For a long function: parameters over their whole range, and points from the middle to the farthest tails.
inline std::vector<Question> questionsFor(MathFunction function, int count) {
    using enum MathFunction;
    const bool isCdf = (static_cast<int>(function) - static_cast<int>(TCdf)) % 2 == 0;
    const auto quantile = static_cast<MathFunction>(static_cast<int>(function) + (isCdf ? 1 : 0));
    std::mt19937_64 random(static_cast<uint64_t>(function));
    std::vector<Question> questions;
    for (int i = 0; i < count; ++i) {
        const double p = anyProbability(random);
        const double a = anyShape(random);
        Question question{p, a, anyShape(random)};
        if (quantile == PoissonQuantile || quantile == BinomialQuantile)
            question.a = std::fmod(a, 0x1p52);
        if (quantile == BinomialQuantile)
            question = {p, std::ceil(question.a * 2), anyProbability(random)};
        if (isCdf)
            question.point = i % 8 == 0 ? anyOperand(random) : compute(quantile, p, question.a, question.b);
        questions.push_back(question);
    }
    return questions;
}

inline std::vector<MathFunction> longFunctions() {
    std::vector<MathFunction> functions;
    for (size_t i = 0; i < std::size(pyre::ir::kMathFunctions); ++i)
        if (isLong(static_cast<MathFunction>(i)))
            functions.push_back(static_cast<MathFunction>(i));
    return functions;
}

struct Law {
    Distribution distribution;
    double a = 0, b = 0;

    double draw(pyre::DrawState& state) const {
        namespace scalar = pyre::scalar;
        switch (distribution) {
        case Distribution::Uniform: return scalar::randomUniform(state);
        case Distribution::Normal: return scalar::randomNormal(state);
        case Distribution::Integer: return scalar::randomInt(state, a);
        case Distribution::Gamma: return scalar::randomGamma(state, a);
        case Distribution::StudentT: return scalar::randomT(state, a);
        case Distribution::Poisson: return scalar::randomPoisson(state, a);
        case Distribution::Beta: return scalar::randomBeta(state, a, b);
        case Distribution::Binomial: break;
        }
        return scalar::randomBinomial(state, a, b);
    }

    const pyre::ir::FunctionInfo& info() const {
        return pyre::ir::kDistributions[static_cast<size_t>(distribution)];
    }
};

// Parameters for every method and at every limit.
inline std::vector<Law> allLaws() {
    std::vector<Law> laws{{Distribution::Uniform}, {Distribution::Normal}};
    for (const double n : {1.0, 6.0, 1e9 + 7, 0x1.8p52 + 1, 0x1p53})
        laws.push_back({Distribution::Integer, n});
    for (const double a : {0x1p-1074, 0.01, 0.5, 1.0, 2.5, 100.0, 1e20, 1.7e308})
        for (const Distribution distribution : {Distribution::Gamma, Distribution::StudentT})
            laws.push_back({distribution, a});
    for (const double mean : {0.0, 1e-3, 0.9, 7.0, 31.99, 32.0, 1000.5, 0x1p52})
        laws.push_back({Distribution::Poisson, mean});
    for (const double n : {0.0, 1.0, 10.0, 64.0, 1000.0, 1e6, 0x1p53})
        for (const double p : {0.0, 1e-15, 2e-5, 0.3, 0.5, 0.99, 1.0})
            laws.push_back({Distribution::Binomial, n, p});
    for (const double a : {1e-100, 0.01, 1.0, 2.5, 1e100})
        for (const double b : {1e-100, 0.5, 30.0, 1e100})
            laws.push_back({Distribution::Beta, a, b});
    return laws;
}

} // namespace test
