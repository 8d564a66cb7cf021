// The steps that have vector code, for the instruction set whose file includes this.
#pragma once

#include "runtime/math/exact.h"
#include "runtime/math/generic/gamma_function.h"
#include "runtime/math/generic/normal.h"
#include "runtime/math/generic/power.h"
#include "runtime/math/generic/trigonometry.h"
#include "vm/formula/lanes.h"
#include "vm/formula/steps.h"

namespace ash {
namespace {

ASH_WIDE Real booleanOf(const Flag& flag) {
    return fromBits(select(flag, Word(Value::boolean(true).bits()), Word(Value::boolean(false).bits())));
}

// Long division loops, so a group that needs it goes one by one.
ASH_WIDE Real remainderOf(const Real& x, const Real& y) {
    const Real quotient = abs(x) / abs(y);
    if (!any(!(quotient < 0x1p53 && abs(y) < pyre::math::kInfinity)))
        return pyre::math::timesSignOf(pyre::math::remainderAfter(abs(x), abs(y), quotient), x);
    std::array<double, kLanes> rests;
    std::array<double, kLanes> divisors;
    store(rests.data(), x);
    store(divisors.data(), y);
    for (size_t lane = 0; lane < kLanes; ++lane)
        rests[lane] = pyre::remainderOf(rests[lane], divisors[lane]);
    return load(rests.data());
}

// As holdsTypeFrom: only a tag has the top bit set, and loses it when the least tag is subtracted.
struct TagSearch {
    ASH_WIDE Real look(const Value* at) {
        const Real values = load(at);
        found = found | (bitsOf(values) & ((bitsOf(values) - Value::tagOf(Type::Boolean)) ^ UINT64_MAX));
        return values;
    }

    ASH_WIDE bool sawOnlyNumbers() const { return !any(!(found >> 63 == 0)); }

    Word found;
};

template <typename Function, bool kWantsNumbers>
[[gnu::flatten]] ASH_WIDE bool vectorStep(const OperandBlock* operands, Value* results, size_t count) {
    constexpr Function kFunction;
    constexpr size_t kLast = std::invocable<Function, Real>         ? 0
                             : std::invocable<Function, Real, Real> ? 1
                                                                    : 2;
    const OperandBlock a = operands[0];
    const OperandBlock b = operands[kLast > 0 ? 1 : 0];
    const OperandBlock c = operands[kLast];
    TagSearch tags{0};
    for (size_t i = 0; i < count; i += kLanes) {
        if constexpr (kLast == 0)
            store(results + i, kFunction(tags.look(a.at(i))));
        else if constexpr (kLast == 1)
            store(results + i, kFunction(tags.look(a.at(i)), tags.look(b.at(i))));
        else
            store(results + i, kFunction(tags.look(a.at(i)), tags.look(b.at(i)), tags.look(c.at(i))));
    }
    return !kWantsNumbers || tags.sawOnlyNumbers();
}

[[gnu::flatten]] ASH_WIDE bool areNumbers(const Value* values, size_t count) {
    TagSearch tags{0};
    for (size_t i = 0; i < count; i += kLanes)
        tags.look(values + i);
    return tags.sawOnlyNumbers();
}

inline void useVectors(Steps& steps) {
    using enum Elementwise;
    using In = const Real&;
    namespace math = pyre::math;
    const auto use = [&]<typename Function>(Elementwise op, Function) {
        steps[op] = vectorStep<Function, true>;
        steps.checksNumbers.set(static_cast<size_t>(op));
    };
    const auto useOnAny = [&]<typename Function>(Elementwise op, Function) {
        steps[op] = vectorStep<Function, false>;
    };
    steps.areNumbers = areNumbers;
    use(Add, [](In a, In b) { return a + b; });
    use(Subtract, [](In a, In b) { return a - b; });
    use(Multiply, [](In a, In b) { return a * b; });
    use(Divide, [](In a, In b) { return a / b; });
    use(Remainder, [](In a, In b) { return remainderOf(a, b); });
    useOnAny(And, [](In a, In b) { return fromBits(bitsOf(a) & bitsOf(b)); });
    useOnAny(Or, [](In a, In b) { return fromBits(bitsOf(a) | bitsOf(b)); });
    useOnAny(Xor, [](In a, In b) { return fromBits(bitsOf(a) ^ (bitsOf(b) & 1)); });
    useOnAny(Not, [](In a) { return fromBits(bitsOf(a) ^ 1); });
    use(Negate, [](In a) { return -a; });
    use(Less, [](In a, In b) { return booleanOf(a < b); });
    use(AtMost, [](In a, In b) { return booleanOf(a <= b); });
    use(IsNan, [](In a) { return booleanOf(math::isNan(a)); });
    useOnAny(Where, [](In flag, In a, In b) { return select((bitsOf(flag) & 1) == 0, b, a); });
    use(Fma, [](In a, In b, In c) { return fma(a, b, c); });
    use(Sqrt, [](In a) { return sqrt(a); });
    use(Abs, [](In a) { return abs(a); });
    use(Floor, [](In a) { return floor(a); });
    use(Ceil, [](In a) { return ceil(a); });
    use(Round, [](In a) { return math::round(a); });
    use(Min, [](In a, In b) { return math::min(a, b); });
    use(Max, [](In a, In b) { return math::max(a, b); });
    use(Pow, [](In a, In b) { return math::pow(a, b); });
    use(Exp, [](In a) { return math::exp(a); });
    use(Expm1, [](In a) { return math::expm1(a); });
    use(Log, [](In a) { return math::log(a); });
    use(Log1p, [](In a) { return math::log1p(a); });
    use(Log2, [](In a) { return math::log2(a); });
    use(Log10, [](In a) { return math::log10(a); });
    use(Sin, [](In a) { return math::sin(a); });
    use(Cos, [](In a) { return math::cos(a); });
    use(Tan, [](In a) { return math::tan(a); });
    use(Asin, [](In a) { return math::asin(a); });
    use(Acos, [](In a) { return math::acos(a); });
    use(Atan, [](In a) { return math::atan(a); });
    use(Atan2, [](In a, In b) { return math::atan2(a, b); });
    use(Hypot, [](In a, In b) { return math::hypot(a, b); });
    use(Sinh, [](In a) { return math::sinh(a); });
    use(Cosh, [](In a) { return math::cosh(a); });
    use(Tanh, [](In a) { return math::tanh(a); });
    use(Erf, [](In a) { return math::erf(a); });
    use(Erfc, [](In a) { return math::erfc(a); });
    use(LogGamma, [](In a) { return math::logGamma(a); });
    use(NormalPdf, [](In a) { return math::normalPdf(a); });
    use(NormalCdf, [](In a) { return math::normalCdf(a); });
    use(NormalQuantile, [](In a) { return math::normalQuantile(a); });
    steps[Power] = steps[Pow];
    steps.checksNumbers.set(static_cast<size_t>(Power));
}

} // namespace
} // namespace ash
