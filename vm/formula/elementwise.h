// The operators and builtins that apply to arrays element by element.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ash {

// X(name, name in Ash, operands, result, cost). An operand or result is n (a number), f (a boolean), c
// (either, counted as a number), o (that or a string, to be ordered) or v (any of those, or none). The cost
// is roughly the time for an element, where a sum takes 1.
// clang-format off
#define ASH_ELEMENTWISE(X) \
    X(Add, "'+'", "cc", 'n', 1) X(Subtract, "'-'", "cc", 'n', 1) X(Multiply, "'*'", "cc", 'n', 1) \
    X(Divide, "'/'", "cc", 'n', 2) X(Remainder, "'%'", "cc", 'n', 4) X(Power, "'**'", "cc", 'n', 16) \
    X(And, "'&'", "ff", 'f', 1) X(Or, "'|'", "ff", 'f', 1) X(Xor, "'^'", "ff", 'f', 1) /* as in Operator */ \
    X(Not, "'~'", "f", 'f', 1) X(Negate, "unary '-'", "c", 'n', 1) \
    X(Less, "comparison", "oo", 'f', 1) X(AtMost, "comparison", "oo", 'f', 1) \
    X(Where, "where", "fvv", 'v', 1) X(IsNan, "is_nan", "n", 'f', 1) X(Fma, "fma", "nnn", 'n', 1) \
    X(Sqrt, "sqrt", "n", 'n', 3) X(Abs, "abs", "n", 'n', 1) X(Floor, "floor", "n", 'n', 1) \
    X(Ceil, "ceil", "n", 'n', 1) X(Round, "round", "n", 'n', 1) X(RoundTo, "round", "nn", 'n', 40) \
    X(Min, "min", "nn", 'n', 1) X(Max, "max", "nn", 'n', 1) X(Pow, "pow", "nn", 'n', 16) \
    X(Exp, "exp", "n", 'n', 4) X(Expm1, "expm1", "n", 'n', 4) X(Log, "log", "n", 'n', 5) \
    X(Log1p, "log1p", "n", 'n', 6) X(Log2, "log2", "n", 'n', 5) X(Log10, "log10", "n", 'n', 5) \
    X(Sin, "sin", "n", 'n', 5) X(Cos, "cos", "n", 'n', 5) X(Tan, "tan", "n", 'n', 10) \
    X(Asin, "asin", "n", 'n', 7) X(Acos, "acos", "n", 'n', 7) X(Atan, "atan", "n", 'n', 7) \
    X(Atan2, "atan2", "nn", 'n', 8) X(Hypot, "hypot", "nn", 'n', 4) X(Sinh, "sinh", "n", 'n', 6) \
    X(Cosh, "cosh", "n", 'n', 6) X(Tanh, "tanh", "n", 'n', 7) X(Erf, "erf", "n", 'n', 10) \
    X(Erfc, "erfc", "n", 'n', 10) X(LogGamma, "log_gamma", "n", 'n', 16) \
    X(NormalPdf, "normal_pdf", "n", 'n', 5) X(NormalCdf, "normal_cdf", "n", 'n', 9) \
    X(NormalQuantile, "normal_quantile", "n", 'n', 9) \
    X(TCdf, "t_cdf", "nn", 'n', 1000) X(TQuantile, "t_quantile", "nn", 'n', 4000) \
    X(GammaCdf, "gamma_cdf", "nn", 'n', 1000) X(GammaQuantile, "gamma_quantile", "nn", 'n', 4000) \
    X(BetaCdf, "beta_cdf", "nnn", 'n', 1000) X(BetaQuantile, "beta_quantile", "nnn", 'n', 4000) \
    X(PoissonCdf, "poisson_cdf", "nn", 'n', 1000) X(PoissonQuantile, "poisson_quantile", "nn", 'n', 3000) \
    X(BinomialCdf, "binomial_cdf", "nnn", 'n', 1000) X(BinomialQuantile, "binomial_quantile", "nnn", 'n', 3000)
// clang-format on

#define ASH_ENUMERATOR(name, ...) name,
enum class Elementwise : uint8_t { ASH_ELEMENTWISE(ASH_ENUMERATOR) None };
#undef ASH_ENUMERATOR

struct ElementwiseInfo {
    const char* name;
    const char* takes;
    size_t operands;
    char gives;
    uint32_t cost;
};

#define ASH_INFO(name, text, takes, gives, cost) {text, takes, sizeof(takes) - 1, gives, cost},
inline constexpr ElementwiseInfo kElementwise[] = {ASH_ELEMENTWISE(ASH_INFO)};
#undef ASH_INFO

constexpr const ElementwiseInfo& infoOf(Elementwise op) {
    return kElementwise[static_cast<size_t>(op)];
}

// What a builtin whose entry names `op` does with so many arguments. `min` and `max` fold more than two.
constexpr Elementwise withArguments(Elementwise op, size_t count) {
    using enum Elementwise;
    if (op == Round && count == 2)
        return RoundTo;
    const bool folds = (op == Min || op == Max) && count > 2;
    return op != None && (folds || count == infoOf(op).operands) ? op : None;
}

} // namespace ash
