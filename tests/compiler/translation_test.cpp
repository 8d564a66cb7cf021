#include "agreement.h"
#include "tests/fuzz/model_generator.h"

#include <catch2/catch.hpp>

#include <cstdlib>

using Catch::Contains;
using test::checkAgreement;
using test::Verdict;
using test::verdictsOf;

namespace {

std::string obstaclesOf(const std::string& script) {
    std::string text;
    const Verdict verdict = verdictsOf(script).at(0);
    for (const std::string& obstacle : verdict.obstacles)
        text += obstacle + "\n";
    return text;
}

} // namespace

TEST_CASE("a loop keeps its counter within the block that it leaves, and outer values are arguments") {
    CHECK("\n" + verdictsOf(R"(local vol = 0.2;
check_risk(3, forge() {
    local price = 100;
    each day in range(252) { price *= exp(vol * random_normal()); }
    yield price;
});)")[0]
                     .listing ==
          R"(
%0: real = data 1                           ; t.ash:2
%1: real = variable 0.0                     ; t.ash:4
%2 = block
  %3: real = variable 100.0
  %4: real = variable 0.0
  %5 = loop
    %6: real = get %3
    %7: real = get %4
    %8: truth = less %7, 252.0
    %9: truth = not %8
    if %9
      set %1, %6
      break %2
    end
    %10: real = random_normal
    %11: real = multiply %0, %10
    %12: real = exp %11
    %13: real = multiply %6, %12
    %14: real = add %7, 1.0
    set %3, %13
    set %4, %14
  end
end
%15: real = get %1
%16: truth = equal %15, %15                 ; t.ash:2
require %16
output 0, %15
)");
}

TEST_CASE("new outer values and new lines make no new kernel") {
    const std::vector<Verdict> verdicts = verdictsOf(R"(
forge pricer(terms, loans) {
    yield forge() {
        local total = 0;
        each loan in loans { total += terms.kind == "call" ? loan.size * terms.rates[loan.grade] : terms.floor; }
        yield total;
    };
}
check_risk(2, pricer({"kind": "call", "floor": 1, "rates": {"A": 1}}, [{"size": 1, "grade": "A"}]));
local other = {"size": 7, "unread": [str], "grade": "B"};
check_risk(2, pricer({"rates": {"A": 3, "B": 4}, "floor": 2, "kind": "put"}, [other, other, {"grade": "A", "size": 0}]));
check_risk(2, forge() { yield random() * 2; });
check_risk(2, forge() {
    yield random() * 2;
});
check_risk(2, forge() { yield random() * 3; });)");
    CHECK(verdicts[0].finished + verdicts[1].finished == 4);
    CHECK(verdicts[0].fingerprint == verdicts[1].fingerprint);
    CHECK(verdicts[2].fingerprint == verdicts[3].fingerprint);
    CHECK(verdicts[2].fingerprint != verdicts[4].fingerprint);
}

TEST_CASE("operators in a kernel have the interpreter's bits at the edges") {
    checkAgreement(R"(
local edges = [0, -0, 1, -1, 2, 0.5, -7, 63, 64, 1e-320, 2 ** 53, 2 ** 63, -(2 ** 63), 1e300, 1 / 0, -1 / 0, 0 / 0, yes, no];
local n = len(edges);
check_map(n * n, forge(i) {
    local a = edges[floor(i / n)]; local b = edges[i % n];
    yield [a + b, a - b, a * b, a / b, a % b, a ** b, -a, not a,
           a == b, a != b, a < b, a <= b, a > b, a >= b, a and b, a or b, a ? a : b, type(a)];
});)");
    // Of these, 8 are operands of a bit operation, and 5 are shifts.
    const std::string bits = R"(
local edges = [0, -0, 1, -7, 63, 64, -(2 ** 63), yes, 2 ** 63, 0.5, 1e-320, 1e300, 1 / 0, 0 / 0];
forge a(i) { yield edges[floor(i / 14)]; }
forge b(i) { yield edges[i % 14]; })";
    checkAgreement(bits + "check_map(196, forge(i) { yield [a(i) & b(i), a(i) | b(i), a(i) ^ b(i)]; });",
                   196 - 8 * 8);
    checkAgreement(bits + "check_map(196, forge(i) { yield [a(i) << b(i), a(i) >> b(i)]; });", 196 - 8 * 5);
    checkAgreement(bits + "check_map(14, forge(i) { yield ~b(i); });", 14 - 8);
}

TEST_CASE("in a kernel, the none of a missing yield is any none") {
    checkAgreement(R"(forge first() { } forge second() { yield; }
local results = [first(), second(), none, 1]; local record = {"a": first()};
check_map(4, forge(i) { yield [results[i] == results[1], results[i] ? 1 : 2, results[i] == record.a, results[i] == second()]; });)");
}

TEST_CASE("a range in a kernel ends where it does outside") {
    checkAgreement(R"(check_map(400, forge(i) {
    local step = (1 + i % 7) / 10; local count = floor(i / 7);
    yield map([range(1, 1 + count * step + 1e-17, step), range(count * 0.1 / 0.1), range(0, -count / 10, -0.1),
               range(2 ** 52, 2 ** 52 + 4096 * count + 1, 4096)], len);
});)");
}

TEST_CASE("a kernel fails exactly where ordinary calls raise") {
    checkAgreement("local xs = [1, 2]; check_map([-1, -0.5, 0, 1.9, 2, 0 / 0], forge(i) { yield xs[i]; });",
                   5);
    checkAgreement(
        "check_map([0, 0.5, 1], forge(i) { local xs = zeros(30); xs[i] = 1; yield slice(xs, i, 2); });", 1);
    checkAgreement(
        "check_map(6, forge(i) { local k = 0; during k < i { k += 0.5 + i % 2; } yield range(9)[k]; });", 1);
    checkAgreement("check_risk(4, forge(i) { yield 0 / (i % 2); });", 2);
    checkAgreement("check_risk(4, forge(i) { given i > 0 { yield i; } });", 1);
    checkAgreement("check_map([-0.5, 0], forge(i) { local xs = zeros(floor(abs(i))); yield xs[i]; });", 2);
    checkAgreement(R"(check_map([{"a": 1}, {"b": 1}, {"a": "x"}, 5, none], forge(m) { yield m.a * 2; });)",
                   4);
    checkAgreement("check_map([1, yes, none], sqrt);", 2);
    checkAgreement("check_map(4, forge(i) { given i == 2 { raise \"at \" + str(i); } yield i; });", 1);
    checkAgreement("check_map(3, forge(i) { local a = range(i); pop(a); yield mean(a); });", 2);
    checkAgreement("check_map([0, 1, 2.5, -1, 1 / 0], forge(n) { yield len(zeros(n)); });", 3);
    checkAgreement("check_map([0, 1, -1, 0 / 0], forge(s) { yield range(0, 3, s); });", 2);
    checkAgreement("local m = [[1, 2], [3, 4]]; check_map(4, forge(i) { yield matrix_mul(m, range(i)); });",
                   3);
    checkAgreement("local m = [[1, 2], [3]]; check_map(1, forge(i) { yield matrix_mul(m, [1, i]); });", 1);
    checkAgreement("check_map(2, forge(a, b) { yield a; });", 2);
    checkAgreement("check_risk(4, forge(i) { yield i == 1 ? none : i == 2 ? yes : i; });", 1);
    checkAgreement("check_model(3, forge(i) { yield random_gamma(i); });", 1);
    checkAgreement("check_step([1, 5], 3, forge(x) { yield x > 5 ? yes : x + 1; });", 1);
    checkAgreement("check_step([[1], [5]], 3, forge(s) { given s[0] > 5 { push(s, 0); } s[0]++; yield s; });",
                   1);
}

TEST_CASE("local arrays keep their meaning when they change places, grow, or have two names") {
    checkAgreement(R"(
check_map(6, forge(i) {
    local a = range(i + 20); local b = zeros(i + 20);
    each round in range(i) {
        each k in range(len(a)) { b[k] = a[k] + a[len(a) - 1 - k] * round; }
        local old = a; a = b; b = old;
    }
    yield {"a": a, "b": b};
});
check_map(6, forge(i) {
    local path = [1];
    local same = path;
    each k in range(i * 9) { push(same, path[k] * 1.5); }
    each x in path { given len(path) < 50 and x > 3 { push(path, x); } }
    yield path;
});
local start = [1, 2];
check_map(6, forge(i) {
    local now = start; local before = now;
    each k in range(i) { before = now; now = [now[1], now[0] + now[1]]; }
    yield before[0] + now[1];
});
check_map(70, forge(n) { local xs = map(range(n), forge(k) { yield 1 / (k + 0.3); }); yield [sum(xs), dot(xs, xs)]; });
check_map(2, forge(n) { yield sum(map(range(n + 20), forge(k) { yield -0; })); });
local wide = map(range(7), forge(r) { yield map(range(19), forge(c) { yield sin(r * 19 + c); }); });
check_model(3, forge() { yield matrix_mul(matrix_mul(wide, map(range(19), forge(k) { yield random(); })), wide); });
check_map(3, forge(i) {
    local grid = zeros(2, 3);
    each r in range(2) { each c in range(3) { grid[r][c] = r * i + c; } }
    yield grid;
});)");
}

TEST_CASE("a local map can be totalled by keys from data") {
    checkAgreement(R"(
local loans = [{"grade": "A", "size": 2}, {"grade": "B", "size": 5}, {"grade": "A", "size": 1}];
check_map(3, forge(i) {
    local totals = {"A": 0, "B": 0};
    each loan in loans { totals[loan.grade] += loan.size * i; }
    yield [len(totals), totals];
});)");
}

TEST_CASE("a draw that nothing uses still moves the stream on") {
    checkAgreement("check_model(3, forge() { random(); local unused = random_t(3); yield random(); });");
}

TEST_CASE("a local array may hold booleans, strings or outer objects") {
    checkAgreement(R"(
local loans = map(range(40), forge(i) { yield {"chance": i / 50, "size": i, "grade": i % 3 ? "A" : "B"}; });
check_model(9, forge() {
    local alive = map(range(30), forge(k) { yield yes; });
    each t in range(40) { given random() < 0.5 { alive[random_int(30)] = t % 5 ? no : none; } }
    local bad = filter(loans, forge(loan) { yield random() < loan.chance; });
    yield [alive, map(bad, forge(loan) { yield loan.grade; }), pop(bad).size, sum(map(bad, forge(loan) { yield loan.size; }))];
});)");
    checkAgreement("check_step([zeros(20)], 1, forge(s) { yield map(s, is_nan); });", 1);
}

TEST_CASE("a call may reach several outer functions") {
    checkAgreement(R"(
forge strike(k) { yield forge(s) { yield max(s - k, 0); }; }
forge label(text) { yield forge(s) { yield text == "a" ? s : -s; }; }
local payoffs = {"call": strike(1), "far": strike(3), "root": sqrt, "odd": label("b")};
local kinds = keys(payoffs);
check_map(8, forge(i) { yield payoffs[kinds[i % 4]](i) + (i > 3 ? floor : ceil)(i / 3); });)");
}

TEST_CASE("an element is the function's own copy") {
    checkAgreement(R"(
local rows = [[1, 2], [3, 4]];
check_map(rows, forge(x) { x[0] += 1; yield x; });
check_map([[1], [2, 3]], forge(x) { push(x, 7); yield x; });
check_map(rows, forge(x) { yield x == rows[0]; });
check_map([{"a": 1, "b": "x"}, {"a": 2, "b": "y"}], forge(m) { m.c = m.a * 2; yield m; });
check_map([{"a": 1}, {"b": [2], "a": 2}, {}], forge(m) { m.c = len(m); yield m; });
check_map([[[1], [2]], [[3]]], forge(x) { pop(x); yield [x]; });
check_step([range(40), range(1, 41)], 5, forge(s) { each k in range(1, 40) { s[k] += s[k - 1] / 3; } yield s; });)");
}

TEST_CASE("functions may be captured, passed, made inside, and nested in themselves") {
    checkAgreement(R"(
forge integral(f, n) { local total = 0; each k in range(n) { total += f((k + 0.5) / n); } yield total / n; }
forge compose(f, g) { yield forge(x) { yield f(g(x)); }; }
forge shift(by) { yield forge(x) { yield x + by; }; }
local shifts = map(range(5), shift);
local chain = compose(sqrt, compose(shifts[2], abs));
check_map(5, forge(i) { yield integral(forge(x) { yield integral(forge(y) { yield x * y + i; }, 20); }, 20); });
check_map(5, forge(i) { yield chain(shifts[i](-9)); });
check_model(5, random_normal);)");
}

TEST_CASE("a local array may be as long as a device's room") {
    checkAgreement("check_map([4097, 100000], forge(n) { yield sum(range(n)) + len(zeros(5000)); });");
    // An ordinary call would run out of memory, though no element is read.
    const Verdict verdict = verdictsOf("check_map(1, forge(n) { yield len(zeros(n)); });")[0];
    CHECK_THAT(verdict.listing, Contains("reserve"));
}

TEST_CASE("every obstacle is named, with its line and a way round") {
    CHECK(obstaclesOf(R"(local seen = []; local count = 0;
forge tally() { count++; }
forge fact(n) { yield n < 2 ? 1 : n * fact(n - 1); }
check_map(3, forge(i) {
    say i;
    push(seen, random());
    attempt { tally(); } handle (e) {}
    yield fact(i) + len(chr(i));
});)") == R"(t.ash:5: `say`; yield the value, and print the results afterwards
t.ash:6: `random` outside a model, where each draw depends on those before; use `simulate`, which gives each sample its own draws
t.ash:6: a change to an array or map that was made outside the function; change a copy made inside it, or yield the value and store it afterwards
t.ash:2: an assignment to a file variable; use a `local`, or yield the value
t.ash:3: deep recursion; write it as a loop
t.ash:8: the builtin `chr`; call it before or after, or write it as a loop
)");
}

TEST_CASE("what a kernel would get wrong is refused") {
    const auto refusal = [](const std::string& body) {
        return obstaclesOf("local xs = [1, 2]; local fs = [abs, sqrt];"
                           "check_map(3, forge(i) {" +
                           body + "});");
    };
    CHECK_THAT(refusal("local a = i ? xs : [3, 4]; a[0] = 5;"), Contains("made outside"));
    CHECK_THAT(refusal("local f = i ? fs[0] : forge(x) { yield i; }; yield f(4);"),
               Contains("another function"));
    CHECK_THAT(refusal("yield \"n\" + str(i);"), Contains("a string that is put together"));
    CHECK_THAT(refusal("yield [forge() { yield i; }];"), Contains("a lambda"));
    CHECK_THAT(refusal("local a = range(20); a[i] = forge() { yield i; }; yield len(a);"),
               Contains("a lambda"));
    CHECK_THAT(refusal("yield len(zeros(2 ** 28));"), Contains("more than 134217728"));
}

TEST_CASE("a function too large to inline is refused quickly") {
    std::string script = "forge f0(x) { yield x * 1.5; }";
    for (int level = 1; level <= 40; ++level)
        script += "forge f" + std::to_string(level) + "(x) { yield f" + std::to_string(level - 1) + "(f" +
                  std::to_string(level - 1) + "(x)); }";
    CHECK_THAT(obstaclesOf(script + "check_map(1, f40);"), Contains("too large"));
    CHECK_THAT(
        obstaclesOf("local list = none; each i in range(500) { list = {\"rest\": list}; }"
                    "check_map(1, forge(i) { local at = list; during at != none { at = at.rest; } });"),
        Contains("links"));
}

TEST_CASE("random models mean the same as kernels") {
    const char* more = std::getenv("ASH_RANDOM_MODELS");
    const uint64_t count = more ? std::stoull(more) : 150;
    size_t qualified = 0;
    size_t finished = 0;
    size_t handedOver = 0;
    for (uint64_t seed = 1; seed <= count; ++seed) {
        const std::string script = fuzz::textOf(fuzz::generateModels(seed)) +
                                   "check_model(12, model); check_risk(12, loss); check_map(loans, f);"
                                   "check_step(table, 3, step);";
        INFO("seed " << seed);
        const std::vector<Verdict> verdicts = verdictsOf(script);
        for (const Verdict& verdict : verdicts) {
            INFO(script << "\ncheck " << &verdict - verdicts.data() << ": " << verdict.fault);
            REQUIRE(verdict.fault.empty());
            handedOver += verdict.handedOver;
            qualified += verdict.obstacles.empty() ? 1 : 0;
            finished += verdict.finished;
        }
    }
    CHECK(qualified > count * 4 * 8 / 10);
    CHECK(finished > count * 20);
    CHECK(handedOver < finished / 1000);
}

TEST_CASE("std in a kernel has the interpreter's bits, and leaves no sample to the host") {
    checkAgreement(R"(
local sets = [[5], [1, 3], [0.1, 0.1, 0.1], [0, 0, -0], [1e-170, 2e-170, 3e-170], [1e160, 2e160, 3e160],
    [1e308, -1e308, 1e308], [5e-324, 0, 1e-323], [1e15, 1e15 + 0.125, 1e15 + 0.375], [1, 1 / 0], [1, 0 / 0, 2],
    map(range(77), sin), map(range(64), forge(i) { yield 0.7; })];
check_map(sets, std);
check_map(len(sets), forge(i) { yield std(map(sets[i], forge(x) { yield -x; })); });
check_map([0, 1e-170, 0.1, 1e160], forge(x) { yield [std([x]), std([x, x, x]), std([x, 2 * x, 4 * x, x, 0])]; });
local rows = map(range(21), forge(i) { yield [sin(i), 0.1, i * 1e-170, i * 1e160]; });
check_map([rows, slice(rows, 0, 1), transpose(rows)], std);
check_map(4, forge(i) { yield std([[i, 1], [2 * i, 1], [7, 1]]); });
check_map(4, forge(i) { yield std(filter(rows, forge(row) { yield row[0] < i / 4 + 0.1; })); });)");
    checkAgreement(R"(
check_map([[], [1, 2], [1, none], [yes], 3], std);
check_map([[[1, 2], [3]], [[]], [], [[1], [none]], [[1], [2]]], std);
check_map(1, forge(i) { yield std(); });)",
                   9);
}
