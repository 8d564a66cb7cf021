#include "runtime/ir/expand.h"

#include "runtime/ir/expand/phases.h"
#include "runtime/ir/expand/recording.h"
#include "runtime/ir/expand/sweep.h"
#include "runtime/math/generic/arithmetic.h"
#include "runtime/math/generic/counts.h"
#include "runtime/math/generic/probabilities.h"
#include "runtime/math/generic/trigonometry.h"
#include "runtime/math/parameters.h"

#include <algorithm>
#include <map>

namespace pyre::ir {

namespace {

using recording::emit;
using recording::Emitted;
using recording::Flag;
using recording::Real;
using recording::Word;

template <typename Number>
Number applyMath(MathFunction function, Number a, Number b, Number c) {
    switch (function) {
    case MathFunction::Remainder: return math::remainder(a, b);
    case MathFunction::Power: return math::pow(a, b);
    case MathFunction::Exp: return math::exp(a);
    case MathFunction::Log: return math::log(a);
    case MathFunction::Log2: return math::log2(a);
    case MathFunction::Log10: return math::log10(a);
    case MathFunction::Sin: return math::sin(a);
    case MathFunction::Cos: return math::cos(a);
    case MathFunction::Tan: return math::tan(a);
    case MathFunction::Asin: return math::asin(a);
    case MathFunction::Acos: return math::acos(a);
    case MathFunction::Atan: return math::atan(a);
    case MathFunction::Atan2: return math::atan2(a, b);
    case MathFunction::Tanh: return math::tanh(a);
    case MathFunction::Hypot: return math::hypot(a, b);
    case MathFunction::Erf: return math::erf(a);
    case MathFunction::NormalCdf: return math::normalCdf(a);
    case MathFunction::NormalQuantile: return math::normalQuantile(a);
    case MathFunction::Round: return math::round(a);
    case MathFunction::Min: return math::min(a, b);
    case MathFunction::Log1p: return math::log1p(a);
    case MathFunction::Expm1: return math::expm1(a);
    case MathFunction::Erfc: return math::erfc(a);
    case MathFunction::Sinh: return math::sinh(a);
    case MathFunction::Cosh: return math::cosh(a);
    case MathFunction::LogGamma: return math::logGamma(a);
    case MathFunction::NormalPdf: return math::normalPdf(a);
    case MathFunction::RoundTo: return math::roundTo(a, b);
    case MathFunction::TCdf: return math::tCdf(a, b);
    case MathFunction::TQuantile: return math::tQuantile(a, b);
    case MathFunction::GammaCdf: return math::gammaCdf(a, b);
    case MathFunction::GammaQuantile: return math::gammaQuantile(a, b);
    case MathFunction::BetaCdf: return math::betaCdf(a, b, c);
    case MathFunction::BetaQuantile: return math::betaQuantile(a, b, c);
    case MathFunction::PoissonCdf: return math::poissonCdf(a, b);
    case MathFunction::PoissonQuantile: return math::poissonQuantile(a, b);
    case MathFunction::BinomialCdf: return math::binomialCdf(a, b, c);
    case MathFunction::BinomialQuantile: return math::binomialQuantile(a, b, c);
    case MathFunction::Max: break;
    }
    return math::max(a, b);
}

std::optional<double> knownValue(Real x) {
    const auto bits = x.known();
    return bits ? std::optional(std::bit_cast<double>(*bits)) : std::nullopt;
}

Real recordMath(MathFunction function, Real a, Real b, Real c) {
    const bool bounds = function == MathFunction::Min || function == MathFunction::Max;
    if (bounds && a.known())
        std::swap(a, b);
    const std::optional<double> first = knownValue(a);
    const std::optional<double> second = knownValue(b);
    if (const std::optional<double> third = knownValue(c); first && second && third)
        return valueOf(function, *first, *second, *third);
    if (bounds && second && !std::isnan(*second))
        return function == MathFunction::Min ? math::atMost(a, *second) : math::atLeast(a, *second);
    int exponent = 0;
    if (function == MathFunction::Remainder && second && std::frexp(std::abs(*second), &exponent) == 0.5 &&
        exponent > 0)
        return math::remainderByPowerOfTwo(a, std::abs(*second));
    return applyMath(function, a, b, c);
}

// A sample that fails here is run again on the host, which words the error.
Real checked(Real parameter, const ParameterRule& rule) {
    if (const Flag allowed = rule.allows(parameter); allowed.known() != 1)
        emit(Op::Require, allowed);
    return parameter;
}

void checkParameters(Distribution distribution, Real a, Real b) {
    switch (distribution) {
    case Distribution::Uniform:
    case Distribution::Normal: return;
    case Distribution::Integer: checked(a, kChoicesRule); return;
    case Distribution::Gamma: checked(a, kShapeRule); return;
    case Distribution::StudentT: checked(a, kFreedomRule); return;
    case Distribution::Poisson: checked(a, kMeanRule); return;
    case Distribution::Beta:
        checked(a, kFirstShapeRule);
        checked(b, kSecondShapeRule);
        return;
    case Distribution::Binomial: break;
    }
    checked(a, kTrialsRule);
    checked(b, kChanceRule);
}

Real recordDistribution(Distribution distribution, math::Draw<Real>& draw, Real a, Real b) {
    switch (distribution) {
    case Distribution::Uniform: return math::randomUniform(draw);
    case Distribution::Normal: return math::randomNormal(draw);
    case Distribution::Integer: return math::randomInt(draw, a);
    case Distribution::Gamma: return math::randomGamma(draw, a);
    case Distribution::StudentT: return math::randomT(draw, a);
    case Distribution::Poisson: return math::randomPoisson(draw, a);
    case Distribution::Beta: return math::randomBeta(draw, a, b);
    case Distribution::Binomial: break;
    }
    return math::randomBinomial(draw, a, b);
}

// Marks the math functions and draws that become routines. Those in the deepest loops are likely the hottest,
// and stay in line while they are few. A long one does only if it stands once.
std::vector<bool> findRoutines(const Kernel& kernel) {
    constexpr size_t kMostInLine = 32;
    std::vector<std::vector<Ref>> byDepth(1);
    std::vector<size_t> depths{0};
    std::map<MathFunction, std::vector<Ref>> longOnes;
    for (Ref position = 0; position < kernel.code.size(); ++position) {
        const Instruction& instruction = kernel.code[position];
        const auto function = static_cast<MathFunction>(instruction.bits);
        const bool isShort =
            function == MathFunction::Min || function == MathFunction::Max || function == MathFunction::Round;
        if (opensRegion(instruction.op))
            byDepth.resize(std::max(byDepth.size(),
                                    depths.emplace_back(depths.back() + (instruction.op == Op::Loop)) + 1));
        else if (instruction.op == Op::End)
            depths.pop_back();
        else if (instruction.op == Op::Math && isLong(function))
            longOnes[function].push_back(position);
        else if (instruction.op == Op::Draw || (instruction.op == Op::Math && !isShort))
            byDepth[depths.back()].push_back(position);
    }
    std::vector<bool> routines(kernel.code.size());
    size_t deeper = 0;
    for (auto level = byDepth.rbegin(); level != byDepth.rend(); ++level) {
        deeper += level->size();
        for (const Ref position : *level)
            routines[position] = deeper > kMostInLine;
    }
    for (const auto& [function, positions] : longOnes)
        for (const Ref position : positions)
            routines[position] = positions.size() > 1;
    return routines;
}

template <typename Body>
Ref record(bool asRoutine, const Body& body) {
    if (!asRoutine)
        return body().ref;
    const Emitted result = emit(Op::Variable, Real(0.0));
    recording::builder->add({.op = Op::Block, .bits = kRoutine});
    emit(Op::Set, result, body());
    emit(Op::End);
    return emit(Op::Get, result).ref;
}

// A sample's DrawState, in variables of the kernel.
class Draws {
public:
    Draws(bool hasStreams, Sampling sampling) : hasStreams(hasStreams) {
        if (sampling == Sampling::Sobol)
            pointOfFirstStream = math::SobolPoint<Word>::of(seed, sample, 0);
    }

    Real draw(Distribution distribution, Phases phases, Real a, Real b) const {
        const Word count = emit(Op::Get, drawn);
        const Flag odd = phases == kEven ? Flag(false) : !(phases & kEven) ? Flag(true) : (count & 1) != 0;
        math::Draw<Real> draw{.key = seed,
                              .first = sample,
                              .second =
                                  math::modelCounter(hasStreams ? Word(emit(Op::Get, stream)) : 0, count),
                              .inModel = true,
                              .odd = odd,
                              .hasSpare = !(phases & kOddWithSpare)   ? Flag(false)
                                          : phases & kOddWithoutSpare ? Flag(emit(Op::Get, hasSpare))
                                                                      : odd,
                              .spare = emit(Op::Get, spare)};
        std::optional<math::SobolPoint<Word>> point = pointOfFirstStream;
        if (point) {
            point = hasStreams ? math::SobolPoint<Word>::of(seed, sample, emit(Op::Get, stream)) : point;
            draw.point = &*point;
            draw.pair = count >> 1;
        }
        const Ref oldSpare = draw.spare.ref;
        const Real result = recordDistribution(distribution, draw, a, b);
        emit(Op::Set, drawn, count + 1);
        emit(Op::Set, hasSpare, draw.leavesSpare);
        if (draw.spare.ref != oldSpare)
            emit(Op::Set, spare, draw.spare);
        return result;
    }

    void switchTo(Real number) const {
        emit(Op::Set, stream, toWord(checked(number, kStreamRule)));
        emit(Op::Set, drawn, Word(0));
        emit(Op::Set, hasSpare, Flag(false));
    }

    Word tell() const {
        return Word(emit(Op::Get, stream)) << kBitsOfCount | (Word(emit(Op::Get, drawn)) & kCountMask);
    }

    void seek(Word told) const {
        emit(Op::Set, stream, told >> kBitsOfCount);
        emit(Op::Set, drawn, told & kCountMask);
        emit(Op::Set, hasSpare, Flag(false));
    }

private:
    static constexpr int kBitsOfCount = 44; // which leaves 20 for the stream
    static constexpr uint64_t kCountMask = (uint64_t{1} << kBitsOfCount) - 1;

    bool hasStreams;
    Word seed = emit(Op::Seed);
    Word sample = emit(Op::Sample);
    Emitted stream = emit(Op::Variable, Word(0));
    Emitted drawn = emit(Op::Variable, Word(0));
    Emitted spare = emit(Op::Variable, Word(0));
    Emitted hasSpare = emit(Op::Variable, Flag(false));
    std::optional<math::SobolPoint<Word>> pointOfFirstStream; // under Sobol sampling
};

} // namespace

double valueOf(MathFunction function, double a, double b, double c) {
    return applyMath(function, a, b, c);
}

Kernel expand(const Kernel& kernel, Expansion expansion) {
    Builder builder(kernel.mode);
    builder.kernel.tables = kernel.tables;
    builder.kernel.files = kernel.files;
    recording::builder = &builder;

    const std::vector<Phases> phases = phasesOf(kernel);
    const std::vector<bool> routines = findRoutines(kernel);
    const Draws draws(std::ranges::count(kernel.code, Op::Stream, &Instruction::op) > 0, kernel.sampling);
    std::vector<Ref> renamed(kernel.code.size(), kNoRef);
    for (Ref position = 0; position < kernel.code.size(); ++position) {
        Instruction instruction = kernel.code[position];
        for (size_t i = 0; i < instruction.operandCount(); ++i)
            instruction.operand(i) = renamed[instruction.operand(i)];
        builder.place = instruction.place;
        const auto operand = [](Ref ref) { return ref == kNoRef ? Real(0.0) : Real(Emitted{ref}); };
        const Real a = operand(instruction.a);
        const Real b = operand(instruction.b);
        if (instruction.op == Op::Math && expansion == Expansion::Whole) {
            const auto function = static_cast<MathFunction>(instruction.bits);
            const Real c = operand(instruction.c);
            renamed[position] = record(routines[position] && !(a.known() && b.known() && c.known()),
                                       [&] { return recordMath(function, a, b, c); });
        } else if (instruction.op == Op::Draw) {
            const auto distribution = static_cast<Distribution>(instruction.bits);
            checkParameters(distribution, a, b);
            renamed[position] =
                record(routines[position], [&] { return draws.draw(distribution, phases[position], a, b); });
        } else if (instruction.op == Op::Stream) {
            draws.switchTo(a);
        } else if (instruction.op == Op::TellDraws) {
            renamed[position] = draws.tell().ref;
        } else if (instruction.op == Op::SeekDraws) {
            draws.seek(Emitted{instruction.a});
        } else if (instruction.op == Op::WithDerivative || instruction.op == Op::Slope) {
            renamed[position] = instruction.op == Op::Slope ? builder.real(NAN) : instruction.a;
        } else {
            renamed[position] = builder.add(instruction);
        }
    }
    recording::builder = nullptr;
    sweep(builder.kernel);
    return std::move(builder.kernel);
}

} // namespace pyre::ir
