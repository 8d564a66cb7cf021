#include "compiler/kernel/library.h"
#include "runtime/math/functions.h"
#include "runtime/math/generic/arithmetic.h"
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "stdlib/compute/checks.h"

#include <algorithm>

namespace ash {

namespace {

namespace scalar = pyre::scalar;

using enum Elementwise;
using pyre::ir::MathFunction;

template <double (*kFunction)(double)>
Value ofOne(const BuiltinCall& call) {
    return matches<kNumber>(call.args) ? Value(kFunction(call.args[0].number()))
                                       : byElementOr(call, "a number");
}

template <double (*kFunction)(double, double)>
Value ofTwo(const BuiltinCall& call) {
    return matches<kNumber, kNumber>(call.args)
               ? Value(kFunction(call.args[0].number(), call.args[1].number()))
               : byElementOr(call, "two numbers");
}

// Its parameters have rules, which the element-wise operation checks for numbers too.
Value withRules(const BuiltinCall& call) {
    return call.checkArity()
               ? applyByElement(call.vm, call.builtin.elementwiseWith(call.args.size()), call.args)
               : Value::failed();
}

// The entry of a function of runtime/math/. `symbol` is its name in vm/native_runtime.h.
template <double (*kFunction)(double)>
constexpr Builtin unary(Elementwise op, const char* signature, const char* summary, const char* symbol) {
    return {
        signature, summary, ofOne<kFunction>, 1, kNumbers | kArrays, {.direct = {symbol}, .elementwise = op}};
}

template <double (*kFunction)(double, double)>
constexpr Builtin binary(Elementwise op, const char* signature, const char* summary, const char* symbol) {
    return {
        signature, summary, ofTwo<kFunction>, 2, kNumbers | kArrays, {.direct = {symbol}, .elementwise = op}};
}

constexpr Builtin distribution(Elementwise op, const char* signature, const char* summary) {
    return {signature,          summary,
            withRules,          static_cast<uint32_t>(infoOf(op).operands),
            kNumbers | kArrays, {.elementwise = op}};
}

Value roundOf(const BuiltinCall& call) {
    return call.args.size() == 2 ? withRules(call) : ofOne<scalar::round>(call);
}

Value fmaOf(const BuiltinCall& call) {
    return matches<kNumber, kNumber, kNumber>(call.args)
               ? Value(scalar::fma(call.args[0].number(), call.args[1].number(), call.args[2].number()))
               : byElementOr(call, "three numbers");
}

Value isNan(const BuiltinCall& call) {
    return matches<kNumber>(call.args) ? Value::boolean(std::isnan(call.args[0].number()))
                                       : byElementOr(call, "a number");
}

template <double (*kChoose)(double, double)>
Value extreme(const BuiltinCall& call) {
    Arguments numbers = call.args;
    if (matches<kArray>(call.args)) {
        numbers = call.args[0].array()->elements();
        if (numbers.empty())
            return call.fail("the array is empty");
        if (const size_t wrong = firstNonNumber(*call.args[0].array()); wrong < numbers.size())
            return call.failType("array[" + std::to_string(wrong) + "]", numbers[wrong], "a number");
    } else if (call.args.empty() || !std::ranges::all_of(call.args, &Value::isNumber)) {
        return byElementOr(call, "numbers, or one array of them");
    }
    double chosen = numbers[0].number();
    for (const Value number : numbers.subspan(1))
        chosen = kChoose(chosen, number.number());
    return Value(chosen);
}

template <MathFunction kMinOrMax>
kernel::Symbolic extremeInKernel(kernel::Context& cx, kernel::SymbolicArguments args) {
    return kernel::extremeOf(cx, kMinOrMax, args);
}

constexpr Builtin kBuiltins[] = {
    unary<scalar::ceil>(Ceil, "ceil(x)", "The smallest whole number that is not below x.", "ash_ceil"),
    {"round(x), or round(x, decimals)",
     "The nearest whole number, or the nearest with so many decimals. Halves go away from zero.",
     roundOf,
     {1, 2},
     kNumbers | kArrays,
     {.direct = {"ash_round"}, .elementwise = Round}},
    {"min(x, ...), or min(array)",
     "The smallest number, or NaN if any is. -0 counts as below 0.",
     extreme<pyre::math::min<double>>,
     {1, Arity::kUnlimited},
     kNumbers | kArrays,
     {.kernel = {extremeInKernel<MathFunction::Min>},
      .direct = {"ash_min", DirectCall::Kind::Min},
      .elementwise = Min}},
    {"max(x, ...), or max(array)",
     "The largest number, or NaN if any is. 0 counts as above -0.",
     extreme<pyre::math::max<double>>,
     {1, Arity::kUnlimited},
     kNumbers | kArrays,
     {.kernel = {extremeInKernel<MathFunction::Max>},
      .direct = {"ash_max", DirectCall::Kind::Max},
      .elementwise = Max}},
    {"is_nan(x)", "Whether the number is NaN.", isNan, 1, kBooleans | kArrays, {.elementwise = IsNan}},
    {"fma(a, b, c)", "`a * b + c`, rounded once.", fmaOf, 3, kNumbers | kArrays, {.elementwise = Fma}},
    binary<scalar::pow>(Pow, "pow(x, y)", "`x ** y`.", "ash_pow"),
    unary<scalar::exp>(Exp, "exp(x)", "e to the power x.", "ash_exp"),
    unary<scalar::expm1>(Expm1, "expm1(x)", "`exp(x) - 1`, with all its digits for a small x.", "ash_expm1"),
    unary<scalar::log>(Log, "log(x)", "The natural logarithm.", "ash_log"),
    unary<scalar::log1p>(Log1p, "log1p(x)", "`log(1 + x)`, with all its digits for a small x.", "ash_log1p"),
    unary<scalar::log2>(Log2, "log2(x)", "The logarithm to base 2.", "ash_log2"),
    unary<scalar::log10>(Log10, "log10(x)", "The logarithm to base 10.", "ash_log10"),
    unary<scalar::sin>(Sin, "sin(x)", "The sine of x radians.", "ash_sin"),
    unary<scalar::cos>(Cos, "cos(x)", "The cosine of x radians.", "ash_cos"),
    unary<scalar::tan>(Tan, "tan(x)", "The tangent of x radians.", "ash_tan"),
    unary<scalar::asin>(Asin, "asin(x)", "The angle from -pi/2 to pi/2 whose sine is x.", "ash_asin"),
    unary<scalar::acos>(Acos, "acos(x)", "The angle from 0 to pi whose cosine is x.", "ash_acos"),
    unary<scalar::atan>(Atan, "atan(x)", "The angle from -pi/2 to pi/2 whose tangent is x.", "ash_atan"),
    binary<scalar::atan2>(Atan2, "atan2(y, x)", "The angle of the point (x, y), from -pi to pi.",
                          "ash_atan2"),
    binary<scalar::hypot>(Hypot, "hypot(x, y)",
                          "`sqrt(x * x + y * y)`, without overflow or underflow on the way.", "ash_hypot"),
    unary<scalar::sinh>(Sinh, "sinh(x)", "The hyperbolic sine.", "ash_sinh"),
    unary<scalar::cosh>(Cosh, "cosh(x)", "The hyperbolic cosine.", "ash_cosh"),
    unary<scalar::tanh>(Tanh, "tanh(x)", "The hyperbolic tangent.", "ash_tanh"),
    unary<scalar::erf>(Erf, "erf(x)", "The error function.", "ash_erf"),
    unary<scalar::erfc>(Erfc, "erfc(x)", "`1 - erf(x)`, with all its digits for a large x.", "ash_erfc"),
    unary<scalar::logGamma>(
        LogGamma, "log_gamma(x)",
        "The logarithm of the gamma function's magnitude. `log_gamma(n + 1)` is that of n factorial.",
        "ash_log_gamma"),
};

constexpr Builtin kDistributions[] = {
    unary<scalar::normalPdf>(NormalPdf, "normal_pdf(x)", "The density of the standard normal distribution.",
                             "ash_normal_pdf"),
    unary<scalar::normalCdf>(NormalCdf, "normal_cdf(x)",
                             "The probability that a standard normal number is below x.", "ash_normal_cdf"),
    unary<scalar::normalQuantile>(NormalQuantile, "normal_quantile(p)", "The x whose `normal_cdf` is p.",
                                  "ash_normal_quantile"),
    distribution(TCdf, "t_cdf(x, df)",
                 "The probability that a number from Student's t distribution is below x."),
    distribution(TQuantile, "t_quantile(p, df)", "The x whose `t_cdf` is p."),
    distribution(GammaCdf, "gamma_cdf(x, shape)",
                 "The probability that a gamma number with scale 1 is below x."),
    distribution(GammaQuantile, "gamma_quantile(p, shape)", "The x whose `gamma_cdf` is p."),
    distribution(BetaCdf, "beta_cdf(x, a, b)", "The probability that a beta number is below x."),
    distribution(BetaQuantile, "beta_quantile(p, a, b)", "The x whose `beta_cdf` is p."),
    distribution(PoissonCdf, "poisson_cdf(k, mean)", "The probability that a Poisson count is at most k."),
    distribution(PoissonQuantile, "poisson_quantile(p, mean)",
                 "The least count whose `poisson_cdf` reaches p."),
    distribution(BinomialCdf, "binomial_cdf(k, n, p)", "The probability of at most k successes in n trials."),
    distribution(BinomialQuantile, "binomial_quantile(probability, n, p)",
                 "The least count whose `binomial_cdf` reaches the probability."),
};

} // namespace

BuiltinGroup mathBuiltins() {
    return {"Math", kBuiltins};
}

BuiltinGroup probabilityBuiltins() {
    return {"Distributions", kDistributions};
}

} // namespace ash
