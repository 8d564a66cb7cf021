#include "runtime/math/functions.h"
#include "runtime/math/generic/arithmetic.h"
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "stdlib/compute/checks.h"

#include <algorithm>

namespace ash {

namespace {

namespace scalar = pyre::scalar;

#define ASH_DEFINE(function, name)                                                                           \
    Value function##Of(Vm& vm, Arguments args) {                                                             \
        return matches<kNumber>(args) ? Value(scalar::function(args[0].number()))                            \
                                      : misuse(vm, args, #name "() expects a number");                       \
    }
PYRE_UNARY_MATH(ASH_DEFINE)
#undef ASH_DEFINE

Value ofTwo(Vm& vm, Arguments args, double (*function)(double, double), const char* message) {
    return matches<kNumber, kNumber>(args) ? Value(function(args[0].number(), args[1].number()))
                                           : misuse(vm, args, message);
}

Value powOf(Vm& vm, Arguments args) {
    return ofTwo(vm, args, scalar::pow, "pow() expects two numbers");
}

Value atan2Of(Vm& vm, Arguments args) {
    return ofTwo(vm, args, scalar::atan2, "atan2() expects two numbers");
}

Value hypotOf(Vm& vm, Arguments args) {
    return ofTwo(vm, args, scalar::hypot, "hypot() expects two numbers");
}

Value fmaOf(Vm& vm, Arguments args) {
    return matches<kNumber, kNumber, kNumber>(args)
               ? Value(scalar::fma(args[0].number(), args[1].number(), args[2].number()))
               : misuse(vm, args, "fma() expects three numbers");
}

Value isNan(Vm& vm, Arguments args) {
    return matches<kNumber>(args) ? Value::boolean(std::isnan(args[0].number()))
                                  : misuse(vm, args, "is_nan() expects a number");
}

template <double (*kChoose)(double, double)>
Value extreme(Vm& vm, Arguments args, const char* name) {
    Arguments numbers = args;
    if (matches<kArray>(args)) {
        const ComputeCall call(vm, name);
        numbers = args[0].array()->elements();
        if (numbers.empty())
            return call.fail("the array is empty");
        if (const size_t wrong = firstNonNumber(*args[0].array()); wrong < numbers.size())
            return call.failType("array[" + std::to_string(wrong) + "]", numbers[wrong], "a number");
    } else if (args.empty() || !std::ranges::all_of(args, &Value::isNumber)) {
        return misuse(vm, args, name + std::string("() expects numbers, or one array of them"));
    }
    double chosen = numbers[0].number();
    for (const Value number : numbers.subspan(1))
        chosen = kChoose(chosen, number.number());
    return Value(chosen);
}

Value least(Vm& vm, Arguments args) {
    return extreme<pyre::math::min<double>>(vm, args, "min");
}

Value greatest(Vm& vm, Arguments args) {
    return extreme<pyre::math::max<double>>(vm, args, "max");
}

constexpr Builtin kBuiltins[] = {
    {"ceil(x)", "The smallest whole number that is not below x.", ceilOf},
    {"round(x)", "The nearest whole number. Halves go away from zero.", roundOf},
    {"min(x, ...), or min(array)", "The smallest number, or NaN if any is. -0 counts as below 0.", least},
    {"max(x, ...), or max(array)", "The largest number, or NaN if any is. 0 counts as above -0.", greatest},
    {"is_nan(x)", "Whether the number is NaN.", isNan},
    {"fma(a, b, c)", "`a * b + c`, rounded once.", fmaOf},
    {"pow(x, y)", "`x ** y`.", powOf},
    {"exp(x)", "e to the power x.", expOf},
    {"log(x)", "The natural logarithm.", logOf},
    {"log2(x)", "The logarithm to base 2.", log2Of},
    {"log10(x)", "The logarithm to base 10.", log10Of},
    {"sin(x)", "The sine of x radians.", sinOf},
    {"cos(x)", "The cosine of x radians.", cosOf},
    {"tan(x)", "The tangent of x radians.", tanOf},
    {"asin(x)", "The angle from -pi/2 to pi/2 whose sine is x.", asinOf},
    {"acos(x)", "The angle from 0 to pi whose cosine is x.", acosOf},
    {"atan(x)", "The angle from -pi/2 to pi/2 whose tangent is x.", atanOf},
    {"atan2(y, x)", "The angle of the point (x, y), from -pi to pi.", atan2Of},
    {"hypot(x, y)", "`sqrt(x * x + y * y)`, without overflow or underflow on the way.", hypotOf},
    {"tanh(x)", "The hyperbolic tangent.", tanhOf},
    {"erf(x)", "The error function.", erfOf},
    {"normal_cdf(x)", "The probability that a standard normal number is below x.", normalCdfOf},
    {"normal_quantile(p)", "The x whose `normal_cdf` is p.", normalQuantileOf},
};

} // namespace

BuiltinGroup mathBuiltins() {
    return {"Math", kBuiltins};
}

} // namespace ash
