// Prints runtime/math/coefficients.h, and each fit's error on standard error. The coefficients are frozen, so
// this is the record of how they were made, and the way to make more.
//
// A fit is a series of least-squares solutions of P - f Q = 0. Dividing by the previous Q makes that the true
// error, and raising the weight of the worst points (Lawson's rule) levels it.
#include "tests/math/precise.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <numbers>
#include <optional>
#include <vector>

namespace {

using test::Precise;
using Function = std::function<Precise(const Precise&)>;
using Row = std::vector<Precise>;

constexpr int kPoints = 300;
constexpr int kRounds = 24;

struct Problem {
    const char* name;
    const char* meaning;
    double from, to;
    int above, below; // coefficients of P, and of Q after its leading 1
    Function target;
    Function scale = nullptr;       // what an error is relative to, if not the target
    std::optional<double> pole{};   // points crowd towards it
    std::optional<double> atZero{}; // P's first coefficient
};

struct Point {
    Precise x, value, scale;
    Precise divisor = 1;
    double weight = 1;
};

std::vector<Point> pointsOf(const Problem& problem) {
    std::vector<Point> points;
    for (int i = 0; i < kPoints; ++i) {
        const double share = (1 - std::cos(std::numbers::pi * (i + 0.5) / kPoints)) / 2;
        double x = std::lerp(problem.from, problem.to, share);
        if (const auto pole = problem.pole)
            x = *pole +
                (problem.from - *pole) * std::pow((problem.to - *pole) / (problem.from - *pole), share);
        const Precise value = problem.target(x);
        points.push_back({x, value, problem.scale ? problem.scale(x) : value});
    }
    return points;
}

// The normal equations, each with its right side at the end. The unknowns are P's coefficients, then Q's.
std::vector<Row> equationsOf(const Problem& problem, const std::vector<Point>& points) {
    const size_t count = problem.above + problem.below;
    std::vector<Row> equations(count, Row(count + 1));
    for (const Point& point : points) {
        const Precise weight = std::sqrt(point.weight) / (point.scale * point.divisor);
        Row row{weight};
        for (int i = 1; i < problem.above; ++i)
            row.push_back(row.back() * point.x);
        for (int i = 0; i < problem.below; ++i)
            row.push_back((i == 0 ? -point.value * weight : row.back()) * point.x);
        row.push_back(point.value * weight);
        for (size_t i = 0; i < count; ++i)
            for (size_t j = 0; j <= count; ++j)
                equations[i][j] = equations[i][j] + row[i] * row[j];
    }
    return equations;
}

// Each unknown is rounded to a double as it is found, so the later ones make up for it.
Row solve(std::vector<Row> equations, std::optional<double> first) {
    const size_t count = equations.size();
    for (size_t last = count - 1; last > 0; --last)
        for (size_t i = 0; i < last; ++i) {
            const Precise factor = equations[i][last] / equations[last][last];
            for (size_t j = 0; j <= count; ++j)
                equations[i][j] = equations[i][j] - factor * equations[last][j];
        }
    Row unknowns;
    for (size_t i = 0; i < count; ++i) {
        Precise rest = equations[i][count];
        for (size_t j = 0; j < i; ++j)
            rest = rest - equations[i][j] * unknowns[j];
        unknowns.emplace_back(i == 0 && first ? *first : (rest / equations[i][i]).rounded());
    }
    return unknowns;
}

Precise valueAt(const Row& coefficients, const Precise& x) {
    Precise sum;
    for (size_t i = coefficients.size(); i-- > 0;)
        sum = sum * x + coefficients[i];
    return sum;
}

void print(const char* name, const char* suffix, const Row& coefficients) {
    std::printf("inline constexpr std::array k%s%s{", name, suffix);
    for (size_t i = 0; i < coefficients.size(); ++i)
        std::printf("%s%a,", i % 4 == 0 ? "\n    " : " ", coefficients[i].rounded());
    std::printf("\n};\n");
}

void fit(const Problem& problem) {
    std::vector<Point> points = pointsOf(problem);
    Row bestAbove, bestBelow;
    double best = INFINITY;
    for (int round = 0; round < kRounds; ++round) {
        const Row unknowns = solve(equationsOf(problem, points), problem.atZero);
        const Row above(unknowns.begin(), unknowns.begin() + problem.above);
        Row below(unknowns.begin() + problem.above, unknowns.end());
        below.insert(below.begin(), 1);
        double worst = 0;
        for (Point& point : points) {
            point.divisor = valueAt(below, point.x);
            const Precise fitted = valueAt(above, point.x) / point.divisor;
            const double error = std::fabs(((fitted - point.value) / point.scale).rounded());
            worst = std::max(worst, error);
            if (round >= 6) // Q has settled
                point.weight *= error / best + 0.01;
        }
        if (worst < best) {
            best = worst;
            bestAbove = above;
            bestBelow = below;
        }
    }
    std::fprintf(stderr, "%s: %.2g\n", problem.name, best);
    std::printf("\n// %s\n", problem.meaning);
    print(problem.name, problem.below > 0 ? "Above" : "", bestAbove);
    if (problem.below > 0)
        print(problem.name, "Below", bestBelow);
}

Precise root(const Precise& x) {
    return apply(mpfr_sqrt, x);
}

// f(x) = x + x z P(z), with z = x^2.
Problem odd(const char* name, const char* meaning, Precise::Unary f, double most, int count) {
    const Function target = [=](const Precise& z) { return (apply(f, root(z)) / root(z) - 1) / z; };
    const Function scale = [=](const Precise& z) { return apply(f, root(z)) / root(z) / z; };
    return {name, meaning, 0, most * most, count, 0, target, scale};
}

// The x > 0 whose upper tail has the logarithm, by Newton's method.
Precise quantileOf(const Precise& logarithm) {
    Precise x = root(-2 * logarithm);
    for (int step = 0; step < 10; ++step) {
        const Precise tail = test::preciseNormalCdf(-x);
        x = x + (apply(mpfr_log, tail) - logarithm) * tail / test::preciseNormalDensity(x);
    }
    return x;
}

std::vector<Problem> problems() {
    const double eighthTurn = 0.7855;
    return {
        {"Exp", "exp(r) = 1 + r + r^2 P(r), for |r| <= log(2) / 2", -0.3466, 0.3466, 10, 0,
         [](const Precise& r) { return (apply(mpfr_expm1, r) - r) / (r * r); },
         [](const Precise& r) { return apply(mpfr_exp, r) / (r * r); }},
        {"Log", "log((1 + s) / (1 - s)) = 2s + s z P(z), for z = s^2 and |s| <= 0.1716", 0, 0.02945, 7, 0,
         [](const Precise& z) { return 2 * (apply(mpfr_atanh, root(z)) / root(z) - 1) / z; },
         [](const Precise& z) { return 2 / z; }},
        odd("Sin", "sin(x) = x + x z P(z), for z = x^2 and |x| <= pi / 4", mpfr_sin, eighthTurn, 6),
        {"Cos", "cos(x) = 1 - z / 2 + z^2 P(z), likewise", 0, eighthTurn * eighthTurn, 6, 0,
         [](const Precise& z) { return (apply(mpfr_cos, root(z)) - 1 + z / 2) / (z * z); },
         [](const Precise& z) { return apply(mpfr_cos, root(z)) / (z * z); }},
        {"SinPi", "sin(pi x) = x P(x^2), for |x| <= 1 / 2", 0, 0.25, 8, 0,
         [](const Precise& z) { return apply(mpfr_sin, test::precisePi() * root(z)) / root(z); }},
        odd("Asin", "asin(x) = x + x z P(z), for |x| <= 1 / 2", mpfr_asin, 0.5, 12),
        odd("Atan", "atan(x) = x + x z P(z), for |x| <= 1", mpfr_atan, 1, 20),
        odd("Tanh", "tanh(x) = x + x z P(z), for |x| <= 5 / 8", mpfr_tanh, 0.625, 11),
        {"Erf", "erf(x) = x P(x^2), for |x| <= 1 / 2", 0, 0.25, 9, 0,
         [](const Precise& z) { return apply(mpfr_erf, root(z)) / root(z); }},
        {"LogGamma", "log_gamma(2 + t) = t P(t), for |t| <= 1 / 2", -0.5, 0.5, 18, 0,
         [](const Precise& t) { return apply(mpfr_lngamma, 2 + t) / t; }},
        {"NormalTail", "normal_cdf(-x) = exp(-x^2 / 2) P(x) / Q(x), for 0 <= x <= 40", 0, 40, 9, 9,
         [](const Precise& x) { return test::preciseNormalCdf(-x) * apply(mpfr_exp, x * x / 2); }, nullptr,
         -2, 0.5},
        {"Quantile", "normal_quantile(p) = (p - 1 / 2) P(t) / Q(t), for t = p (1 - p) >= 2^-11", 0x1p-11,
         0.25, 16, 15,
         [](const Precise& t) {
             const Precise offset = root(0.25 - t);
             return quantileOf(apply(mpfr_log, 0.5 - offset)) / offset;
         },
         nullptr, 0},
        {"FarQuantile", "normal_quantile(p) = -P(r) / Q(r), for r = sqrt(-log(p)) from 2.76 to 27.3", 2.76,
         27.3, 9, 8, [](const Precise& r) { return quantileOf(-r * r); }, nullptr, 0},
    };
}

} // namespace

int main() {
    std::printf("// Printed by tests/math/fit.cpp. Each polynomial starts with its constant term.\n"
                "#pragma once\n\n#include <array>\n\nnamespace pyre::math {\n\n// clang-format off");
    for (const Problem& problem : problems())
        fit(problem);
    std::printf("// clang-format on\n\n} // namespace pyre::math\n");
}
