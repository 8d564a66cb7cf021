#include "runtime/ir/derivative/math_partials.h"

#include <limits>
#include <numbers>

namespace pyre::ir::derivative {

namespace {

using enum MathFunction;
using Operands = std::array<Ref, 3>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Real call(MathFunction function, Real a) {
    return Emitted{recording::builder->math(function, a.ref)};
}

Real call(MathFunction function, Real a, Real b) {
    return Emitted{recording::builder->math(function, a.ref, b.ref)};
}

Real realAt(const Operands& operands, size_t index) {
    return Emitted{operands[index]};
}

// The asymptotic series after ten steps of the recurrence, and the reflection formula below 0.
Real digamma(Real x) {
    constexpr int kSteps = 10;
    const Flag isMirrored = x < 0.0;
    const Real start = select(isMirrored, 1.0 - x, x);
    Real steps = 1.0 / start;
    for (int i = 1; i < kSteps; ++i)
        steps = steps + 1.0 / (start + double{1} * i);
    const Real far = start + double{kSteps};
    const Real square = 1.0 / (far * far);
    Real series = 0.0;
    for (const double term :
         {1.0 / 12, -691.0 / 32760, 1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12})
        series = (series + term) * square;
    const Real logarithm = call(Log, far);
    const Real value = logarithm - 0.5 / far - series - steps;
    const Real cotangent = std::numbers::pi / call(Tan, (x - floor(x)) * std::numbers::pi);
    return select(isMirrored, value - cotangent, value);
}

// The logarithm of x ** (shape - 1), from that of x.
Real logOfPower(Real logarithm, Real shape) {
    const Real product = (shape - 1.0) * logarithm;
    return select(shape == 1.0, Real(0.0), product);
}

Real gammaDensity(Real x, Real shape) {
    const Real power = logOfPower(call(Log, x), shape) - x;
    const Real density = call(Exp, power - call(LogGamma, shape));
    const Flag isNegative = x < 0.0;
    return select(isNegative || x == kInfinity, Real(0.0), density);
}

Real betaDensity(Real x, Real a, Real b) {
    Real sum = logOfPower(call(Log, x), a);
    sum = sum + logOfPower(call(Log1p, -x), b);
    sum = sum + call(LogGamma, a + b);
    sum = sum - call(LogGamma, a);
    const Real density = call(Exp, sum - call(LogGamma, b));
    const Flag isNegative = x < 0.0;
    return select(isNegative || x > 1.0, Real(0.0), density);
}

Real tDensity(Real x, Real df) {
    const Real half = (df + 1.0) * 0.5;
    const Real upper = call(LogGamma, half);
    const Real exact = upper - call(LogGamma, df * 0.5);
    // That difference cancels for a large df, where two terms of its series are enough.
    const Real leading = call(Log, df * 0.5) * 0.5;
    const Real series = leading - 0.25 / df;
    const Real ratio = select(df > 0x1p13, series, exact);
    const Real power = call(Exp, ratio - half * call(Log1p, x * x / df));
    return power / sqrt(df * std::numbers::pi);
}

Real densityOf(MathFunction cdf, Real x, const Operands& operands) {
    if (cdf == BetaCdf)
        return betaDensity(x, realAt(operands, 1), realAt(operands, 2));
    return cdf == GammaCdf ? gammaDensity(x, realAt(operands, 1)) : tDensity(x, realAt(operands, 1));
}

// A distribution's derivative in a shape has no closed form, so this is a central difference. Its step is
// near the cube root of the rounding error, times the distance over which the distribution changes.
Real shapePartial(MathFunction function, Operands operands, size_t which) {
    const Real shape = realAt(operands, which);
    const bool isT = function == TCdf || function == TQuantile;
    const Real step = (isT ? shape : call(Min, shape, sqrt(shape))) * 0x1p-16;
    const auto valueAt = [&](Real moved) -> Real {
        operands[which] = moved.ref;
        return Emitted{recording::builder->math(function, operands[0], operands[1], operands[2])};
    };
    const Real up = shape + step;
    const Real down = shape - step;
    const Real high = valueAt(up);
    const Real rise = high - valueAt(down);
    return rise / (up - down);
}

Real cdfPartial(MathFunction cdf, Operands operands, size_t which) {
    const Real x = realAt(operands, 0);
    if (which == 0)
        return densityOf(cdf, x, operands);
    if (cdf != TCdf)
        return shapePartial(cdf, operands, which);
    // The lower tail keeps its digits.
    operands[0] = (-abs(x)).ref;
    const Real lower = shapePartial(cdf, operands, which);
    const Real upper = -lower;
    return select(x > 0.0, upper, lower);
}

Real powerPartial(Real base, Real exponent, size_t operand, Real result) {
    if (operand == 1) {
        const Real usual = result * call(Log, base);
        return select(result == 0.0, Real(0.0), usual);
    }
    const Real usual = exponent * (result / base);
    const Real steep = select(exponent == 1.0, Real(1.0), Real(kInfinity));
    const Flag isConstant = exponent == 0.0;
    const Real atZero = select(isConstant || exponent > 1.0, Real(0.0), steep);
    return select(base == 0.0, atZero, usual);
}

// A tie gives each operand half, as a central difference does.
Real shareOfLesser(Real own, Real other) {
    const Real otherwise = select(own == other, Real(0.5), Real(0.0));
    return select(own < other, Real(1.0), otherwise);
}

Real errorDensity(Real x) {
    return call(Exp, -(x * x)) * (2 * std::numbers::inv_sqrtpi);
}

Real arcsinePartial(Real x) {
    const Real below = 1.0 - x;
    return 1.0 / sqrt(below * (1.0 + x));
}

Real binomialPartial(Real count, Real trials, Real chance) {
    const Real whole = floor(count);
    const Real successes = whole + 1.0;
    const Real slope = -betaDensity(chance, successes, trials - whole);
    const Flag isBelow = whole < 0.0;
    return select(isBelow || whole >= trials, Real(0.0), slope);
}

} // namespace

Real quotientOf(Real a, Real b, Real remainder) {
    return call(Round, (a - remainder) / b);
}

Real mathPartial(const Instruction& math, size_t operand, Real result) {
    const auto function = static_cast<MathFunction>(math.bits);
    const Operands operands{math.a, math.b, math.c};
    const Real a = realAt(operands, 0);
    const Real b = realAt(operands, 1);
    const Real own = realAt(operands, operand);
    const Real other = operand == 0 ? b : a;
    switch (function) {
    case Remainder: return operand == 0 ? Real(1.0) : -quotientOf(a, b, result);
    case Power: return powerPartial(a, b, operand, result);
    case Exp: return result;
    case Expm1: return call(Exp, a);
    case Log: return 1.0 / a;
    case Log2: return std::numbers::log2e / a;
    case Log10: return std::numbers::log10e / a;
    case Log1p: return 1.0 / (1.0 + a);
    case Sin: return call(Cos, a);
    case Cos: return -call(Sin, a);
    case Tan: return 1.0 + result * result;
    case Asin: return arcsinePartial(a);
    case Acos: return -arcsinePartial(a);
    case Atan: return 1.0 / (1.0 + a * a);
    case Atan2: {
        const Real length = call(Hypot, a, b);
        return (operand == 0 ? b : -a) / length / length;
    }
    case Sinh: return call(Cosh, a);
    case Cosh: return call(Sinh, a);
    case Tanh: {
        const Real inverse = 1.0 / call(Cosh, a); // 1 - tanh ** 2 would lose the tails
        return inverse * inverse;
    }
    case Hypot: {
        const Real usual = own / result;
        return select(result == 0.0, Real(0.0), usual);
    }
    case Erf: return errorDensity(a);
    case Erfc: return -errorDensity(a);
    case NormalCdf: return call(NormalPdf, a);
    case NormalPdf: return -(a * result);
    case NormalQuantile: return 1.0 / call(NormalPdf, result);
    case Min: return shareOfLesser(own, other);
    case Max: return shareOfLesser(other, own);
    case LogGamma: return digamma(a);
    case TCdf:
    case GammaCdf:
    case BetaCdf: return cdfPartial(function, operands, operand);
    case TQuantile:
    case GammaQuantile:
    case BetaQuantile: {
        const MathFunction cdf = function == TQuantile       ? TCdf
                                 : function == GammaQuantile ? GammaCdf
                                                             : BetaCdf;
        return operand == 0 ? 1.0 / densityOf(cdf, result, operands)
                            : shapePartial(function, operands, operand);
    }
    case PoissonCdf: {
        const Real slope = -gammaDensity(b, floor(a) + 1.0);
        return select(a < 0.0, Real(0.0), slope);
    }
    case BinomialCdf: return binomialPartial(a, b, own);
    case Round:
    case RoundTo:
    case PoissonQuantile:
    case BinomialQuantile: break;
    }
    return 0.0;
}

MathFunction quantileOf(Distribution distribution) {
    return distribution == Distribution::Gamma  ? GammaQuantile
           : distribution == Distribution::Beta ? BetaQuantile
                                                : TQuantile;
}

// The draw moves so as to keep its probability. That is right on average whatever method made it, though a
// rejection method itself would jump.
Real drawPartial(const Instruction& draw, size_t operand, Real result) {
    const auto from = static_cast<Distribution>(draw.bits);
    const MathFunction cdf = from == Distribution::Gamma  ? GammaCdf
                             : from == Distribution::Beta ? BetaCdf
                                                          : TCdf;
    const Operands operands{result.ref, draw.a, draw.b};
    const Real gained = cdfPartial(cdf, operands, operand + 1);
    const Real slope = -(gained / densityOf(cdf, result, operands));
    return select(gained == 0.0, Real(0.0), slope);
}

} // namespace pyre::ir::derivative
