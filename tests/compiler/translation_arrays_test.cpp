// Arithmetic on arrays, the distributions and the solvers inside kernels.
#include "agreement.h"

#include <algorithm>

using test::checkAgreement;

TEST_CASE("arithmetic on arrays in a kernel has the interpreter's bits") {
    checkAgreement(R"(
local weights = [0.5, -2, 3];
local table = map(range(20), forge(i) { yield weights * i; });
local names = ["b", "a", "c"];
forge formula(x, y) { yield max(exp(-x * y) - x ** 2 / (1 + abs(y)), log1p(x * x), -5) * (x < y) + round(y, 1) % 0.3; }
forge draws(n) { yield map(range(n), forge(k) { yield random_normal(); }); }
check_model(9, forge() { yield formula([random(), 2, -random()], weights); });
check_model(40, forge(n) { yield formula(draws(n), draws(n)); });
check_model(5, forge() { yield formula(random(), draws(30)); });
check_model(5, forge() { yield [formula(table, draws(3)), table - mean(table), [draws(2), draws(2)] / [1, 2]]; });
check_model(9, forge(n) { local xs = draws(n + 1); yield [sum(xs > 0), mean(~(xs > 0) | (xs > 1)), sum(table > xs[0]), is_nan(sqrt(xs))]; });
check_model(9, forge(n) { local xs = draws(n); yield [where(xs > 0, xs, 0), where(xs > 0, "up", none), names < "b"]; });
check_model(9, forge(n) { local s = [1, 1, 1]; each k in range(n) { s *= exp(weights * random()); } yield s; });
check_model(9, forge(n) { local total = 0; each k in range(n) { total += draws(4); } yield total / 2 + 1; });
check_model(3, forge() { local xs = draws(20); local ys = xs * 1; ys[0] = 7; yield [xs, ys, map([xs, ys], exp)]; });)");
    checkAgreement("check_map(4, forge(n) { yield range(n) + [1, 2]; });", 3);
    checkAgreement("check_map(4, forge(n) { yield zeros(n + 1, 2) * zeros(n + 1); });", 3);
    checkAgreement("check_map(2, forge(n) { yield exp([1, n ? yes : 0]); });", 1);
    checkAgreement("check_map(2, forge(n) { yield [1, n ? none : 0] * 2 + 1; });", 1);
}

TEST_CASE("a formula on long arrays is one loop in a kernel") {
    const auto arraysIn = [](const std::string& formula) {
        const std::string script =
            "local xs = range(99); check_map(2, forge(x) { yield sum(" + formula + "); });";
        return std::ranges::count(test::verdictsOf(script).at(0).kernel.code, pyre::ir::Op::Array,
                                  &pyre::ir::Instruction::op);
    };
    CHECK(arraysIn("exp(xs * x + 1) / (xs + 2) - sqrt(xs)") == arraysIn("xs * x"));
}

TEST_CASE("rows that the kernel cannot pair go to the host") {
    const test::Verdict verdict =
        test::verdictsOf(
            "check_map(3, forge(n) { yield map(range(n), forge(k) { yield range(k + 1); }) * 2; });")
            .at(0);
    CHECK(verdict.fault.empty());
    CHECK(verdict.finished == 1);
    CHECK(verdict.handedOver == 2);
}

TEST_CASE("the builtins on whole arrays agree with their shortcuts") {
    checkAgreement(R"(
forge draws(n) { yield map(range(n), forge(k) { yield random_int(9) - 4; }); }
check_model(30, forge(n) {
    local xs = draws(n + 1);
    yield [select(xs, xs > 0), select(xs, [n, 0]), concat(xs, [1]), reverse(xs), diff(xs), cumsum(xs), cumprod(xs)];
});
check_model(30, forge(n) { local xs = draws(n + 1); yield [argsort(xs), argmin(xs), argmax(xs), median(xs), shuffled(xs)]; });
check_model(5, forge(n) { local xs = [random(), random(), 3]; yield [cumsum(xs), argmax(xs), reverse(xs), random_choice(xs)]; });
check_model(5, forge(n) {
    local rows = map(range(n + 3), forge(k) { yield [random(), random()]; });
    yield [median(rows), quantile(rows, [0.1, 0.8]), expected_shortfall(rows, 0.6), cumsum(rows), diff(rows)];
});
check_model(5, forge(n) {
    local rows = map(range(n + 3), forge(k) { yield [random(), random()]; });
    yield [correlation(rows), correlation(column(rows, 0), column(rows, 1))];
});)");
    checkAgreement("check_map(4, forge(n) { yield select([1, 2], [n]); });", 2);
}

TEST_CASE("distributions and solvers work in a kernel") {
    checkAgreement(R"(
local tenors = [0.5, 1, 2, 5, 10];
local rates = [0.02, 0.025, 0.027, 0.03, 0.031];
local cubic = {"method": "cubic", "outside": "nearest"};
check_model(40, forge(n) {
    local u = random();
    yield [t_cdf(t_quantile(u, n + 0.5), 4), gamma_cdf(gamma_quantile(u, n + 0.1), 2), beta_cdf(beta_quantile(u, 2, n + 1), 1, 1)];
});
check_model(40, forge(n) {
    local u = random();
    yield [poisson_cdf(poisson_quantile(u, n), 3), binomial_cdf(binomial_quantile(u, n, 0.3), n, u), random_beta(u, n + 1), random_exponential()];
});
check_map(20, forge(n) { yield find_root(forge(x) { yield exp(x) - n - 2; }, 0, 10); });
check_map(4, forge(n) { yield integrate(forge(x) { yield max(x - n, 0) * normal_pdf(x); }, -inf, inf); });
check_map(4, forge(n) { yield integrate(sin, 0, n, {"tolerance": 1e-6}); });
check_map(20, forge(n) { yield [interpolate(tenors, rates, 0.5 + n / 2), interpolate(tenors, rates, n, cubic)]; });
check_map(3, forge(n) { yield interpolate([0, 1, 2, 4], [n, 1, 0, 2], [0.5, 3], {"method": "cubic"}); });)");
    checkAgreement("check_map(3, forge(n) { yield t_cdf(1, n); });", 1);
    checkAgreement("check_map(3, forge(n) { yield find_root(forge(x) { yield x - n; }, -1, 0.5); });", 2);
    checkAgreement("check_map(3, forge(n) { yield interpolate([0, 1], [3, 4], n); });", 1);
}
