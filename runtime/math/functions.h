// The math functions on doubles, with C's special cases and the same bits on every machine. docs/math.md
// gives their accuracy. A NaN that they return is one of the operands, or has no payload.
#pragma once

// X(name, name in Ash)
// clang-format off
#define PYRE_UNARY_MATH(X) \
    X(exp, exp) X(log, log) X(log2, log2) X(log10, log10) X(sin, sin) X(cos, cos) X(tan, tan) X(asin, asin) \
    X(acos, acos) X(atan, atan) X(tanh, tanh) X(erf, erf) X(normalCdf, normal_cdf) \
    X(normalQuantile, normal_quantile) X(ceil, ceil) X(round, round) X(log1p, log1p) X(expm1, expm1) \
    X(erfc, erfc) X(sinh, sinh) X(cosh, cosh) X(logGamma, log_gamma) X(normalPdf, normal_pdf)

#define PYRE_BINARY_MATH(X) X(pow, pow) X(atan2, atan2) X(hypot, hypot) X(min, min) X(max, max)

// These give NaN for a parameter that its rule in parameters.h refuses.
#define PYRE_CHECKED_BINARY_MATH(X) \
    X(roundTo) X(tCdf) X(tQuantile) X(gammaCdf) X(gammaQuantile) X(poissonCdf) X(poissonQuantile)
#define PYRE_CHECKED_TERNARY_MATH(X) X(betaCdf) X(betaQuantile) X(binomialCdf) X(binomialQuantile)
// clang-format on

namespace pyre::scalar {

#define PYRE_DECLARE(name, ...) double name(double x);
PYRE_UNARY_MATH(PYRE_DECLARE)
#undef PYRE_DECLARE

#define PYRE_DECLARE(name, ...) double name(double a, double b);
PYRE_BINARY_MATH(PYRE_DECLARE)
PYRE_CHECKED_BINARY_MATH(PYRE_DECLARE)
#undef PYRE_DECLARE

#define PYRE_DECLARE(name) double name(double a, double b, double c);
PYRE_DECLARE(fma)
PYRE_CHECKED_TERNARY_MATH(PYRE_DECLARE)
#undef PYRE_DECLARE

} // namespace pyre::scalar
