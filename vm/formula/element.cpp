// The plain form of each operation, for one element and for a block.
#include "vm/formula/element.h"

#include "runtime/math/exact.h"
#include "runtime/math/functions.h"
#include "vm/formula/steps.h"
#include "vm/scan.h"
#include "vm/vector_width.h"

#include <algorithm>
#include <utility>

namespace ash {

namespace {

[[gnu::always_inline]] inline double calculate(Elementwise op, double a, double b, double c) {
    using enum Elementwise;
    namespace scalar = pyre::scalar;
    switch (op) {
    case Add: return a + b;
    case Subtract: return a - b;
    case Multiply: return a * b;
    case Divide: return a / b;
    case Remainder: return pyre::remainderOf(a, b);
    case Power:
    case Pow: return b == 2 ? a * a : scalar::pow(a, b);
    case Negate: return -a;
    case Sqrt: return std::sqrt(a);
    case Abs: return std::fabs(a);
    case Floor: return pyre::floorOf(a);
    case Fma: return scalar::fma(a, b, c);
    case Ceil: return scalar::ceil(a);
    case Round: return scalar::round(a);
    case RoundTo: return scalar::roundTo(a, b);
    case Min: return scalar::min(a, b);
    case Max: return scalar::max(a, b);
    case Exp: return scalar::exp(a);
    case Expm1: return scalar::expm1(a);
    case Log: return scalar::log(a);
    case Log1p: return scalar::log1p(a);
    case Log2: return scalar::log2(a);
    case Log10: return scalar::log10(a);
    case Sin: return scalar::sin(a);
    case Cos: return scalar::cos(a);
    case Tan: return scalar::tan(a);
    case Asin: return scalar::asin(a);
    case Acos: return scalar::acos(a);
    case Atan: return scalar::atan(a);
    case Atan2: return scalar::atan2(a, b);
    case Hypot: return scalar::hypot(a, b);
    case Sinh: return scalar::sinh(a);
    case Cosh: return scalar::cosh(a);
    case Tanh: return scalar::tanh(a);
    case Erf: return scalar::erf(a);
    case Erfc: return scalar::erfc(a);
    case LogGamma: return scalar::logGamma(a);
    case NormalPdf: return scalar::normalPdf(a);
    case NormalCdf: return scalar::normalCdf(a);
    case NormalQuantile: return scalar::normalQuantile(a);
    case TCdf: return scalar::tCdf(a, b);
    case TQuantile: return scalar::tQuantile(a, b);
    case GammaCdf: return scalar::gammaCdf(a, b);
    case GammaQuantile: return scalar::gammaQuantile(a, b);
    case BetaCdf: return scalar::betaCdf(a, b, c);
    case BetaQuantile: return scalar::betaQuantile(a, b, c);
    case PoissonCdf: return scalar::poissonCdf(a, b);
    case PoissonQuantile: return scalar::poissonQuantile(a, b);
    case BinomialCdf: return scalar::binomialCdf(a, b, c);
    case BinomialQuantile: return scalar::binomialQuantile(a, b, c);
    default: __builtin_unreachable();
    }
}

template <Elementwise kOp>
Value element(Value a, Value b, Value c) {
    using enum Elementwise;
    switch (kOp) {
    case And: return Value::boolean(a.truth() && b.truth());
    case Or: return Value::boolean(a.truth() || b.truth());
    case Xor: return Value::boolean(a.truth() != b.truth());
    case Not: return Value::boolean(!a.truth());
    case Less: return Value::boolean(a.number() < b.number());
    case AtMost: return Value::boolean(a.number() <= b.number());
    case IsNan: return Value::boolean(std::isnan(a.number()));
    case Where: return a.truth() ? b : c;
    default: return Value(calculate(kOp, a.number(), b.number(), c.number()));
    }
}

// A group goes through a copy, so that the compiler can use whatever vectors every processor has.
template <Elementwise kOp>
bool plainStep(const OperandBlock* operands, Value* results, size_t count) {
    constexpr size_t kLast = infoOf(kOp).operands - 1;
    constexpr auto kRules = rulesOf(kOp);
    for (size_t first = 0; first < count; first += kGroup) {
        const std::array from{operands[0].at(first), operands[std::min<size_t>(kLast, 1)].at(first),
                              operands[kLast].at(first)};
        std::array<Value, kGroup> group;
#pragma GCC unroll 1
        for (size_t i = 0; i < kGroup; ++i) {
            for (size_t which = 0; which <= kLast; ++which)
                if (kRules[which] && !kRules[which]->allows(from[which][i].number()))
                    return false;
            group[i] = element<kOp>(from[0][i], from[1][i], from[2][i]);
        }
        std::ranges::copy(group, results + first);
    }
    return true;
}

} // namespace

#define ASH_ELEMENT(name, ...) element<Elementwise::name>,
#define ASH_STEP(name, ...) plainStep<Elementwise::name>,

ElementFunction functionOf(Elementwise op) {
    static constexpr ElementFunction kFunctions[] = {ASH_ELEMENTWISE(ASH_ELEMENT)};
    return kFunctions[static_cast<size_t>(op)];
}

Steps portableSteps() {
    return {{ASH_ELEMENTWISE(ASH_STEP)},
            [](const Value* values, size_t count) { return !holdsTypeFrom(Type::Boolean, {values, count}); }};
}

const Steps& bestSteps() {
    static const Steps best = [] {
        Steps steps = portableSteps();
#if defined(__x86_64__)
        if (vectorWidth() == VectorWidth::Avx512)
            useAvx512(steps);
        else if (vectorWidth() == VectorWidth::Avx2)
            useAvx2(steps);
#endif
        return steps;
    }();
    return best;
}

} // namespace ash
