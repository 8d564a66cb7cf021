#include "runtime/math/functions.h"

#include "runtime/math/fused.h"
#include "runtime/math/generic/arithmetic.h"
#include "runtime/math/generic/probabilities.h"
#include "runtime/math/generic/trigonometry.h"
#include "runtime/math/power.h"

namespace pyre {

#define PYRE_DEFINE(name, ...)                                                                               \
    double scalar::name(double x) {                                                                          \
        return fused([](double operand) { return math::name(operand); }, x);                                 \
    }
PYRE_UNARY_MATH(PYRE_DEFINE)
#undef PYRE_DEFINE

#define PYRE_DEFINE(name, ...)                                                                               \
    double scalar::name(double a, double b) {                                                                \
        return fused([](double first, double second) { return math::name(first, second); }, a, b);           \
    }
PYRE_BINARY_MATH(PYRE_DEFINE)
PYRE_CHECKED_BINARY_MATH(PYRE_DEFINE)
#undef PYRE_DEFINE

#define PYRE_DEFINE(name)                                                                                    \
    double scalar::name(double a, double b, double c) {                                                      \
        return fused([](auto... operands) { return math::name(operands...); }, a, b, c);                     \
    }
PYRE_DEFINE(fma)
PYRE_CHECKED_TERNARY_MATH(PYRE_DEFINE)
#undef PYRE_DEFINE

double power(double x, double y) {
    return scalar::pow(x, y);
}

} // namespace pyre
