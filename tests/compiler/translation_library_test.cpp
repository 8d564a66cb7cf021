// The numbers library inside kernels.
#include "agreement.h"

using test::checkAgreement;

namespace {

const std::string kSamples = R"(
local sets = [[5], [1, 3], [0.1, 0.1, 0.1], [0, -0, 0, -0], [1e-120, 2e-120, 3e-120], [1e140, 2e140, 3e140], [1e15, 1e15 + 0.125, 1e15 + 0.375],
    map(range(77), sin), map(range(64), forge(i) { yield 0.7; }), map(range(100), forge(i) { yield i % 3 ? -(i % 2) * 0 : i % 7 - 3; })];
local wild = [[1, 1 / 0], [-1 / 0, 1 / 0, 2], [-1e308, 1e308], [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 1e300]];
forge copy(xs) { yield slice(xs, 0, len(xs)); })";

} // namespace

TEST_CASE("sort in a kernel is stable at any length") {
    checkAgreement(kSamples + R"(
check_map(len(sets), forge(i) { yield sort(copy(sets[i])); });
check_map(len(wild), forge(i) { yield sort(copy(wild[i])); });
check_model(9, forge() { yield sort([random(), 0, -0, random() - 1, 0]); });
check_model(140, forge(n) { yield sort(map(range(n), forge(k) { yield random_int(n) - 9; })); });
check_model(1, forge() { yield sort(map(range(16500), forge(k) { yield k % 9 ? random() : 1 / 0; })); });
check_map(2, forge(n) { yield len(sort(map(range(n), is_nan))); });)");
    checkAgreement("check_map(4, forge(n) { yield sort(map(range(n), forge(k) { yield 0 / 0; })); });", 2);
    checkAgreement("check_map(2, forge(n) { yield sort([1, n ? none : 0]); });", 1);
}

TEST_CASE("quantiles and shortfalls in a kernel have the interpreter's bits") {
    checkAgreement(kSamples + R"(
local shares = [0, 0.05, 0.1, 0.3, 1 / 3, 0.5, 0.7, 0.9, 0.99, 1];
check_map(len(sets), forge(i) { yield [quantile(sets[i], shares), map(shares, forge(q) { yield expected_shortfall(sets[i], q); })]; });
check_map(len(wild), forge(i) { yield [quantile(wild[i], shares), quantile(wild[i], [0.5, 0.9])]; });
local laws = [forge(k) { yield random_t(2); }, forge(k) { yield k % 8 ? random() : 9; }, forge(k) { yield random_int(3); }, forge(k) { yield -k; }];
check_model(40, forge(i) {
    local xs = map(range(500 + 13 * i), laws[i % 4]); local q = shares[floor(i / 4)];
    yield [quantile(xs, q), quantile(xs, [q, q * 0.9]), quantile(xs, []), expected_shortfall(xs, q)];
});
check_model(9, forge() { yield [quantile([random(), 2, random()], random()), expected_shortfall([random(), 0.5], random())]; });)");
    checkAgreement(
        "check_map(3, forge(i) { local xs = range(900); xs[i] = i / i; yield quantile(xs, 0.5); });", 1);
    for (const char* builtin : {"quantile", "expected_shortfall"}) {
        const std::string call = std::string(builtin) + "(x[0], x[1])";
        checkAgreement(
            "check_map([[[], 0], [[1], -1], [[1], 2], [[1], 0 / 0], [[0 / 0], 1], [[1, none], 1], [[1], 1]],"
            "forge(x) { yield " +
                call + "; });",
            6);
    }
}

TEST_CASE("the work of a quantile in a kernel grows as its numbers do") {
    const auto stepsFor = [](const std::string& count) {
        return test::verdictsOf("check_model(1, forge() { yield quantile(map(range(" + count +
                                "), forge(k) { yield k * 7919 % 10007; }), 0.9); });")[0]
            .steps;
    };
    CHECK(stepsFor("64000") < 16 * stepsFor("4000"));
}

TEST_CASE("moments of arrays and rows in a kernel have the interpreter's bits") {
    checkAgreement(kSamples + R"(
check_map(sets, forge(xs) { yield [covariance(xs), covariance(xs, range(len(xs))), covariance(map(xs, cos), xs)]; });
check_map([[1, 1 / 0], [0 / 0, 1, 2]], covariance);
local rows = map(range(45), forge(i) { yield [sin(i), 0.1, i * 1e-140, 1e15 + i % 3, i * 1e140, cos(i) * 1e-136]; });
check_map(36, forge(k) {
    local part = map(slice(rows, 0, 1 + floor(k / 6) ** 2), forge(row) { yield slice(row, 0, 1 + k % 6); });
    yield [covariance(part), sum(part), mean(part), std(part)];
});
check_map(3, forge(i) { local small = [[i, 1], [2, i], [7, 1]]; yield [covariance(small), sum(small), mean(rows)]; });)");
    checkAgreement("check_map(3, forge(n) { yield covariance(range(n), range(2)); });", 2);
    checkAgreement("check_map(3, forge(n) { yield mean(map(range(n), forge(k) { yield range(k + 1); })); });",
                   2);
}

TEST_CASE("a kernel makes and rearranges vectors and matrices") {
    checkAgreement(R"(
local ends = [[0, 1], [0.1, -7], [-1e308, 1e308], [0, 5e-324], [3, 3]];
check_map(30, forge(i) { yield [linspace(ends[i % 5][0], ends[i % 5][1], floor(i / 5) ** 2), linspace(i, 1, 3)]; });
local loans = [{"id": "a", "size": 1}, {"id": "b", "size": 2}];
local table = [[1, "x", none], [4, "y", [5]]];
check_map(5, forge(n) {
    local wide = map(range(n), forge(i) { yield range(i, i + 20); });
    yield [identity(n), identity(2), transpose(wide), transpose([[n, [n]], [2, yes]]), transpose(zeros(n, 0)), transpose(table),
           column(wide, n), column(loans, "id"), column([{"a": n}], "a"), slice(wide, 0, floor(n / 2))];
});
local b = map(range(7), forge(i) { yield map(range(19), forge(j) { yield sin(i * 19 + j); }); });
check_map(4, forge(n) { local a = [[n, 0.1], [0.3, 2]]; yield [matrix_mul(a, a), matrix_mul(slice(b, 0, n + 1), transpose(b))]; });)");
    checkAgreement(
        "check_map([[0, 2], [1 / 0, 2], [0, -1], [0, 0.5]], forge(x) { yield linspace(x[0], 1, x[1]); });",
        3);
    checkAgreement("check_map([[[1], [2]], [[1], []], [[], [1]], [1], []], transpose);", 3);
    checkAgreement("check_map([0, 1, 2, -1], forge(j) { yield column([[1, 2, 3], [4, 5]], j); });", 2);
    checkAgreement("check_map(3, forge(n) { yield matrix_mul(zeros(2, n), identity(2)); });", 2);
}

TEST_CASE("cholesky and solve in a kernel have Pyre's bits and verdicts") {
    checkAgreement(R"(
forge drawn(rows, columns) { yield map(range(rows), forge(i) { yield map(range(columns), forge(j) { yield random_normal(); }); }); }
check_model(40, forge(i) { local x = drawn(1 + i % 8, 1 + floor(i / 4)); yield cholesky(matrix_mul(x, transpose(x))); });
check_model(24, forge(i) { local a = drawn(1 + i % 12, 1 + i % 12); yield [solve(a, range(len(a))), solve(a, drawn(len(a), 3))]; });
check_model(9, forge() { local r = random(); yield [cholesky([[1, r], [r, 1]]), solve([[r, 1], [0.5, -r]], [1, 2])]; });
check_map([[[0]], [[1, 1], [1, 1]], [[0, 0], [0, 4]], [[4, 2 + 1e-9], [2, 10]]], cholesky);
check_map([[[1e-20, 0], [0, 1]], [[0, 1], [-1, 0]], [[1, 2], [-1, 2]]], forge(a) { yield solve(a, identity(2)); });)");
    checkAgreement("check_map([[[1, 2], [2, 1]], [[1, 0], [0.5, 1]], [[-1]], [[1 / 0]], [[1, 0]], [[0, 1], "
                   "[1, 0]], [[2]]],"
                   "cholesky);",
                   6);
    checkAgreement("check_map([[[1, 2], [2, 4]], [[1, 1], [1, 1 + 2 ** -51]], [[1]], [[0 / 0, 1], [1, 0]], "
                   "[[2, 1], [1, 3]]],"
                   "forge(a) { yield solve(a, [1, 1]); });",
                   4);
}
