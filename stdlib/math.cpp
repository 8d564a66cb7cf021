#include "compiler/kernel/library.h"
#include "compiler/kernel/scalars.h"
#include "runtime/math/functions.h"
#include "runtime/math/generic/arithmetic.h"
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "stdlib/compute/checks.h"

#include <algorithm>

namespace ash {

namespace {

namespace scalar = pyre::scalar;

using kernel::Context;
using kernel::Op;
using kernel::Symbolic;
using kernel::SymbolicArguments;
using pyre::ir::MathFunction;

[[gnu::cold]] Value expects(const BuiltinCall& call, const char* what) {
    return call.misuse(std::string(call.builtin.name()) + "() expects " + what);
}

template <double (*kFunction)(double)>
Value ofOne(const BuiltinCall& call) {
    return matches<kNumber>(call.args) ? Value(kFunction(call.args[0].number())) : expects(call, "a number");
}

template <double (*kFunction)(double, double)>
Value ofTwo(const BuiltinCall& call) {
    return matches<kNumber, kNumber>(call.args)
               ? Value(kFunction(call.args[0].number(), call.args[1].number()))
               : expects(call, "two numbers");
}

// The entry of a function of runtime/math/. `symbol` is its name in vm/native_runtime.h.
template <double (*kFunction)(double), MathFunction kInKernels>
constexpr Builtin unary(const char* signature, const char* summary, const char* symbol) {
    return {signature, summary,  ofOne<kFunction>,
            1,         kNumbers, {.kernel = {kernel::math<kInKernels>}, .direct = {symbol}}};
}

template <double (*kFunction)(double, double), MathFunction kInKernels>
constexpr Builtin binary(const char* signature, const char* summary, const char* symbol) {
    return {signature, summary,  ofTwo<kFunction>,
            2,         kNumbers, {.kernel = {kernel::math<kInKernels>}, .direct = {symbol}}};
}

Value fmaOf(const BuiltinCall& call) {
    return matches<kNumber, kNumber, kNumber>(call.args)
               ? Value(scalar::fma(call.args[0].number(), call.args[1].number(), call.args[2].number()))
               : call.misuse("fma() expects three numbers");
}

Value isNan(const BuiltinCall& call) {
    return matches<kNumber>(call.args) ? Value::boolean(std::isnan(call.args[0].number()))
                                       : call.misuse("is_nan() expects a number");
}

Symbolic isNanInKernel(Context& cx, SymbolicArguments args) {
    const kernel::Ref x = kernel::strictNumber(cx, args[0]);
    return Symbolic::boolean(cx.emit(Op::NotEqual, x, x));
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
        return expects(call, "numbers, or one array of them");
    }
    double chosen = numbers[0].number();
    for (const Value number : numbers.subspan(1))
        chosen = kChoose(chosen, number.number());
    return Value(chosen);
}

template <MathFunction kMinOrMax>
Symbolic extremeInKernel(Context& cx, SymbolicArguments args) {
    return kernel::extremeOf(cx, kMinOrMax, args);
}

constexpr Builtin kBuiltins[] = {
    {"ceil(x)",
     "The smallest whole number that is not below x.",
     ofOne<scalar::ceil>,
     1,
     kNumbers,
     {.kernel = {kernel::primitive<Op::Ceil>}, .direct = {"ash_ceil"}}},
    unary<scalar::round, MathFunction::Round>(
        "round(x)", "The nearest whole number. Halves go away from zero.", "ash_round"),
    {"min(x, ...), or min(array)",
     "The smallest number, or NaN if any is. -0 counts as below 0.",
     extreme<pyre::math::min<double>>,
     {1, Arity::kUnlimited},
     kNumbers,
     {.kernel = {extremeInKernel<MathFunction::Min>}, .direct = {"ash_min", DirectCall::Kind::Min}}},
    {"max(x, ...), or max(array)",
     "The largest number, or NaN if any is. 0 counts as above -0.",
     extreme<pyre::math::max<double>>,
     {1, Arity::kUnlimited},
     kNumbers,
     {.kernel = {extremeInKernel<MathFunction::Max>}, .direct = {"ash_max", DirectCall::Kind::Max}}},
    {"is_nan(x)", "Whether the number is NaN.", isNan, 1, kBooleans, {.kernel = {isNanInKernel}}},
    {"fma(a, b, c)",
     "`a * b + c`, rounded once.",
     fmaOf,
     3,
     kNumbers,
     {.kernel = {kernel::primitive<Op::Fma>}}},
    binary<scalar::pow, MathFunction::Power>("pow(x, y)", "`x ** y`.", "ash_pow"),
    unary<scalar::exp, MathFunction::Exp>("exp(x)", "e to the power x.", "ash_exp"),
    unary<scalar::log, MathFunction::Log>("log(x)", "The natural logarithm.", "ash_log"),
    unary<scalar::log2, MathFunction::Log2>("log2(x)", "The logarithm to base 2.", "ash_log2"),
    unary<scalar::log10, MathFunction::Log10>("log10(x)", "The logarithm to base 10.", "ash_log10"),
    unary<scalar::sin, MathFunction::Sin>("sin(x)", "The sine of x radians.", "ash_sin"),
    unary<scalar::cos, MathFunction::Cos>("cos(x)", "The cosine of x radians.", "ash_cos"),
    unary<scalar::tan, MathFunction::Tan>("tan(x)", "The tangent of x radians.", "ash_tan"),
    unary<scalar::asin, MathFunction::Asin>("asin(x)", "The angle from -pi/2 to pi/2 whose sine is x.",
                                            "ash_asin"),
    unary<scalar::acos, MathFunction::Acos>("acos(x)", "The angle from 0 to pi whose cosine is x.",
                                            "ash_acos"),
    unary<scalar::atan, MathFunction::Atan>("atan(x)", "The angle from -pi/2 to pi/2 whose tangent is x.",
                                            "ash_atan"),
    binary<scalar::atan2, MathFunction::Atan2>("atan2(y, x)",
                                               "The angle of the point (x, y), from -pi to pi.", "ash_atan2"),
    binary<scalar::hypot, MathFunction::Hypot>(
        "hypot(x, y)", "`sqrt(x * x + y * y)`, without overflow or underflow on the way.", "ash_hypot"),
    unary<scalar::tanh, MathFunction::Tanh>("tanh(x)", "The hyperbolic tangent.", "ash_tanh"),
    unary<scalar::erf, MathFunction::Erf>("erf(x)", "The error function.", "ash_erf"),
    unary<scalar::normalCdf, MathFunction::NormalCdf>(
        "normal_cdf(x)", "The probability that a standard normal number is below x.", "ash_normal_cdf"),
    unary<scalar::normalQuantile, MathFunction::NormalQuantile>(
        "normal_quantile(p)", "The x whose `normal_cdf` is p.", "ash_normal_quantile"),
};

} // namespace

BuiltinGroup mathBuiltins() {
    return {"Math", kBuiltins};
}

} // namespace ash
