#include "compiler/kernel/outer_changes.h"
#include "stdlib/builtins.h"
#include "translation_rig.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <set>
#include <string>

using ash::kernel::BuiltinEffect;
using Catch::Contains;

namespace {

// The code is on line 2, where only the host would run it.
std::string obstaclesAfterSay(const std::string& code) {
    const test::Verdict verdict =
        test::verdictsOf("local rate = 2; local xs = [1, 2]; local rows = [xs, [3]]; local m = {\"n\": 3, "
                         "\"xs\": xs, \"f\": abs};"
                         "local list = {\"rest\": {\"rest\": none}}; forge same(x) { yield x; } forge "
                         "bump(a) { a[0] += 1; }"
                         "forge keeper(a) { yield forge() { a[0] = 1; }; } local hooks = [abs, keeper(xs)];"
                         "check_map([{\"n\": 0, \"xs\": [1]}], forge(e) { given e.n > 0 { say e;\n" +
                         code + "\n} yield e.n; });")
            .at(0);
    return verdict.obstacles.empty() ? "" : verdict.obstacles[0];
}

} // namespace

TEST_CASE("a change to outer data is found in code that only the host would run") {
    const std::string code = GENERATE(
        "xs[0] = 1;", "m.n = 1;", "e.xs[0] = 1;", "push(m.xs, 1);", "pop(rows[0]);", "delete(m, \"n\");",
        "sort(xs);", "insert(same(xs), 0, 1);", "each row in rows { row[0] = 1; }", "bump(xs);",
        "hooks[1]();", "local a = [[0]]; a[0] = xs; a[0][0] = 1;",
        "local b = {}; b[\"k\" + \"\"] = xs; b.k[0] = 1;", "local a = []; push(a, xs); pop(a)[0] = 1;",
        "local a = [0]; each k in range(2) { a[0] = 1; a = xs; }", "map(rows, pop);",
        "map(rows, same)[0][0] = 1;", "filter(rows, len)[0][0] = 1;",
        "reduce(rows, forge(total, row) { total[0] = 1; yield row; }, [0]);", "slice(rows, 0, 1)[0][0] = 1;",
        "column([m], \"xs\")[0][0] = 1;", "transpose([rows])[0][0][0] = 1;", "num(\"?\", xs)[0] = 1;",
        "sort([xs, xs], forge(a, b) { a[0] = 1; yield 0; });", "select(rows, [0])[0][0] = 1;",
        "concat([], rows)[0][0] = 1;", "reverse(rows)[0][0] = 1;",
        "local a = xs * 2; push(a, xs); pop(a)[0] = 1;", "minimize(forge(x) { xs[0] = x; yield 0; }, 1);",
        "parallel_map([rows], forge(r) { r[0][0] = 1; });",
        "attempt { raise xs; } handle (error) { error[0] = 1; }", "local f = push; f(xs, 1);",
        "local a = [0]; attempt { a = xs; raise 1; } handle (error) { a[0] = 1; }",
        "local at = list; during at.rest != none { at = at.rest; } at.rest = 1;");
    CAPTURE(code);
    CHECK_THAT(obstaclesAfterSay(code), Contains("a change to an array or map"));
}

TEST_CASE("changes to a sample's own data are no obstacle") {
    const std::string code = GENERATE(
        "e.n = 2;", "local a = slice(xs, 0, 2); bump(a); sort(a);", "m.f(1);",
        "local s = {\"xs\": xs, \"path\": []}; push(s.path, rate);", "local a = xs; a = [1]; a[0] = 2;",
        "local g = zeros(m.n, rate); each k in range(1, 2) { g[k][0] = xs[k]; g[k][k] = g[k - 1][0]; }",
        "local g = map(rows, forge(row) { yield map(row, same); }); g[0][0] = 1;",
        "transpose([xs])[0][0] = 1;", "local a = mean([xs, xs]); a[0] = std(xs);", "keeper([0]);",
        "(rows * 2)[0][0] = 1;");
    CAPTURE(code);
    CHECK(obstaclesAfterSay(code).empty());
}

// The analysis takes a builtin that it does not know to change nothing, call nothing, and give something new.
TEST_CASE("builtins have the effects that the analysis takes them to have") {
    const std::set<std::string_view> leftOut{"exit",  "input",       "parse_options",
                                             "write", "write_error", "say_error"};
    std::string script = R"(local calls = 0;
forge counted(x) { calls++; yield 0; }
forge fresh() { yield [2, [2, 1], [[2, 1], [1, 2]], {"k": [1]}, counted]; }
forge check(name, call, selects) {
    each n in range(125) {
        local pools = [fresh(), fresh(), fresh()];
        local args = [pools[0][n % 5], pools[1][floor(n / 5) % 5], pools[2][floor(n / 25)]];
        local result = none;
        attempt { result = call(args); } handle (e) {}
        assert(calls == 0 and exact(pools) == exact([fresh(), fresh(), fresh()]), name + " has an effect");
        each arg in filter(args, forge(x) { yield type(x) == "array" or type(x) == "map"; }) {
            assert(result != arg, name + " gives its argument");
            given selects or type(result) != "array" or type(arg) != "array" { next; }
            each item in result { each own in arg { assert(type(own) != "array" or item != own, name + " shares a row"); } }
        }
    }
}
)";
    for (const ash::BuiltinGroup& group : ash::standardBuiltins()) {
        for (const ash::Builtin& builtin : group.builtins) {
            const BuiltinEffect effect = ash::kernel::effectOf(builtin);
            if (builtin.isPrivate() || builtin.traits.source || leftOut.contains(builtin.name()) ||
                (effect != BuiltinEffect::Reads && effect != BuiltinEffect::Selects))
                continue;
            const std::string start = std::string("check(\"")
                                          .append(builtin.name())
                                          .append("\", forge(a) { yield ")
                                          .append(builtin.name())
                                          .append("(");
            const char* end = effect == BuiltinEffect::Selects ? "); }, yes);\n" : "); }, no);\n";
            const uint32_t most = builtin.arity.most - (builtin.traits.hasFallback ? 1 : 0);
            std::string arguments;
            for (uint32_t count = 1; count <= std::min(most, 3U); ++count) {
                arguments += (count == 1 ? "a[" : ", a[") + std::to_string(count - 1) + "]";
                if (count >= builtin.arity.least)
                    script.append(start).append(arguments).append(end);
            }
        }
    }
    CHECK(test::verdictsOf(script + "check_map(1, abs);").size() == 1);
}

TEST_CASE("a kernel that reads in place fails the samples whose data is not as it was guessed to be") {
    const std::string change = GENERATE(
        "", "book[1].grade = \"B\" + \"\"; spread.A.low = 5;", "book[1].grade = \"a longer ratinG\";",
        "book[1].grade = \"\";", "book[1].grade = \"AA\"; spread.AA = spread.A;", "book[1].grade = 7;",
        "book[1] = {\"size\": 1, \"flows\": [], \"grade\": \"A\"};", "delete(book[1], \"size\");",
        "book[1].flows = [yes];", "book[1].flows = 3;", "book[1].size = none;", "book[1] = [];");
    const std::vector<test::Verdict> verdicts = test::verdictsOf(R"(
local spread = {"A": {"low": 1}, "B": {"low": 2}, "a longer rating": {"low": 3}};
local book = map(range(6), forge(i) { yield {"grade": keys(spread)[i % 3], "size": i, "flows": range(i)}; });
forge f(i) { local loan = book[i]; yield [spread[loan.grade].low * loan.size + sum(loan.flows), loan.grade]; }
check_map(6, f);)" + change + "check_map(6, f);",
                                                                 {}, true);
    CAPTURE(change);
    CHECK(verdicts.at(0).reused == 6);
    CHECK(verdicts.at(1).fault.empty());
    CHECK((verdicts.at(1).reused >= 5 || change.find("spread.AA") != std::string::npos));
}
