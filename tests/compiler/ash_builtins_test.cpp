// Builtins written in Ash. Those defined here use what the standard ones do not yet.
#include "compiler/bytecode/compiler.h"
#include "stdlib/builtins.h"
#include "translation_rig.h"
#include "vm/failure_report.h"

#include <catch2/catch.hpp>

using namespace ash;
using Catch::Contains;

namespace {

std::string_view sourceOf(const Builtin& builtin) {
    static const std::map<std::string_view, std::string_view> sources = {
        {"scaled", R"(forge scaled(x, factor, shift) { yield x * _or(factor, 2) + _or(shift, 0); })"},
        {"_or", R"(forge _or(value, fallback) { yield value == none ? fallback : value; })"},
        {"twice", R"(forge twice(f, x) { yield once(f, once(f, x)); } forge once(f, x) { yield f(x); })"},
        {"root", R"(forge root(x) { given x < 0 { raise "x is below 0"; } yield sqrt(x); })"},
        {"noisy", R"(forge noisy(xs) { yield mean(sort(xs)) + root(random()); })"},
        {"is_even", R"(forge is_even(n) { yield n == 0 or is_odd(n - 1); })"},
        {"is_odd", R"(forge is_odd(n) { yield n != 0 and is_even(n - 1); })"},
        {"broken", R"(forge broken(x) { yield root(x) + missing; })"},
    };
    return sources.at(builtin.name());
}

constexpr Builtin inAsh(const char* signature, Arity arity) {
    return {signature, "", callAshBuiltin, arity, kAnything, {.source = sourceOf}};
}

constexpr Builtin kInAsh[] = {inAsh("scaled(x, factor, shift)", {1, 3}),
                              inAsh("_or(value, fallback)", 2),
                              inAsh("twice(f, x)", 2),
                              inAsh("root(x)", 1),
                              inAsh("noisy(xs)", 1),
                              inAsh("is_even(n)", 1),
                              inAsh("is_odd(n)", 1),
                              inAsh("broken(x)", 1)};

std::vector<BuiltinGroup> allBuiltins() {
    std::vector<BuiltinGroup> groups(standardBuiltins().begin(), standardBuiltins().end());
    groups.push_back({"In Ash", kInAsh});
    return groups;
}

struct Session {
    std::vector<BuiltinGroup> groups = allBuiltins();
    Vm vm{groups};
    Compiler compiler{vm, Compiler::Mode::Interactive};

    // Empty if it runs to its end.
    std::string reportOf(const std::string& script) {
        try {
            return run(vm, compiler.compile({"t.ash", script})).isFailed() ? render(diagnose(vm), false) : "";
        } catch (const CompileError& error) {
            return render(error.diagnostic, false);
        }
    }

    bool hasCompiled(const char* name) const { return vm.program.bodyOf(*vm.findBuiltin(name, true)); }
};

} // namespace

TEST_CASE_METHOD(Session, "a builtin in Ash is compiled once, when a source first names it") {
    CHECK_THAT(reportOf("local scaled = 1; forge std(x) { yield x; } assert(std(scaled) == 1);"),
               Catch::Equals(""));
    CHECK(!vm.program.hasAshBuiltins());
    CHECK_THAT(reportOf("assert(is_even(10) and not is_even(7));"), Catch::Equals(""));
    CHECK((hasCompiled("is_odd") && !hasCompiled("root")));
    const size_t functions = vm.program.compiledFunctions().size();
    CHECK_THAT(reportOf("assert(is_odd(3));"), Catch::Equals(""));
    CHECK(vm.program.compiledFunctions().size() == functions + 1);
}

TEST_CASE_METHOD(Session, "arguments that a call of a builtin in Ash leaves out are none") {
    CHECK_THAT(reportOf(R"(local f = scaled;
assert_equal([scaled(5), scaled(5, 3), scaled(5, none, 1), f(5), f(5, 3), f(5, 3, 1)], [10, 15, 11, 10, 15, 16]);
assert_equal(map([1, 2], scaled), [2, 4]);)"),
               Catch::Equals(""));
    CHECK_THAT(reportOf("scaled();"), Contains("scaled: expected 1 to 3 arguments, got 0"));
    CHECK_THAT(reportOf("f(1, 2, 3, 4);"), Contains("scaled: expected 1 to 3 arguments, got 4"));
}

TEST_CASE_METHOD(Session, "scripts and builtins in Ash do not see each other's functions") {
    CHECK_THAT(reportOf("_or(1, 2);"),
               Contains("undefined function: _or") && !Contains("did you mean '_or'"));
    CHECK_THAT(reportOf("twice(abs, 1); once(abs, 1);"), Contains("undefined function: once"));
    CHECK_THAT(reportOf("forge sqrt(x) { yield 0; } assert(root(9) == 3);"), Catch::Equals(""));
}

TEST_CASE_METHOD(Session, "an error inside a builtin in Ash is that builtin's, at the caller's line") {
    CHECK_THAT(reportOf("forge f(x) {\n    yield root(x);\n}"), Catch::Equals(""));
    CHECK_THAT(reportOf("f(-1);"), Contains("root: x is below 0") && Contains("usage: root(x)") &&
                                       Contains("in f() at t.ash:2") && !Contains("<builtin"));
    CHECK_THAT(reportOf("noisy([]);"), Contains("error: noisy: xs is empty") && Contains("usage: noisy(xs)"));
    CHECK_THAT(reportOf("twice(root, -1);"), Contains("error: twice: x is below 0"));
    CHECK_THAT(reportOf("scaled({});"), Contains("error: scaled: ") && !Contains("<builtin"));
    CHECK_THAT(reportOf("is_even(-1);"), Contains("error: stack overflow") && !Contains("<builtin"));
}

TEST_CASE_METHOD(Session, "an error in a function that a builtin in Ash calls back stays that function's") {
    CHECK_THAT(reportOf("twice(forge(x) {\n    raise \"mine\";\n}, 1);"),
               Contains("error: mine") && Contains("in a lambda at t.ash:2") &&
                   Contains("in the top level at t.ash:1") && !Contains("once"));
}

TEST_CASE_METHOD(Session, "a builtin in Ash that does not compile leaves nothing half done") {
    CHECK_THAT(reportOf("broken(1);"),
               Contains("undefined variable: missing") && Contains("<builtin broken>"));
    CHECK(!vm.program.hasAshBuiltins());
    CHECK_THAT(reportOf("assert(root(4) == 2);"), Catch::Equals(""));
}

TEST_CASE_METHOD(Session, "a builtin in Ash outlasts the freeing of the entries that named it") {
    CHECK_THAT(reportOf("assert(std([1, 3, 5]) == 2);"), Catch::Equals(""));
    for (int entry = 0; entry < 300; ++entry) {
        REQUIRE_THAT(reportOf("local x = 1;"), Catch::Equals(""));
        compiler.freeUnused();
    }
    REQUIRE(vm.program.compiledFunctions().size() < 300);
    CHECK_THAT(reportOf("assert_equal(std([[1], [3], [5]]), [2]);"), Catch::Equals(""));
}

TEST_CASE("builtins in Ash are inlined into kernels, and their obstacles are at the caller's line") {
    const std::vector<test::Verdict> verdicts = test::verdictsOf(R"(local f = scaled;
check_map(5, forge(i) { yield scaled(i) + f(i, 3) + twice(scaled, i) + root(i - 1); });
check_map([1, 2, 3], scaled);
check_map(2, forge(i) {
    yield noisy([i, 1]);
});)",
                                                                 kInAsh);
    for (const test::Verdict& verdict : {verdicts.at(0), verdicts.at(1)}) {
        CHECK(verdict.obstacles.empty());
        CHECK_THAT(verdict.fault, Catch::Equals(""));
        CHECK(verdict.handedOver == 0);
        CHECK_THAT(verdict.listing, !Contains("<builtin"));
    }
    CHECK((verdicts[0].finished == 4 && verdicts[0].raised == 1 && verdicts[1].finished == 3));
    REQUIRE(!verdicts.at(2).obstacles.empty());
    for (const std::string& obstacle : verdicts[2].obstacles)
        CHECK_THAT(obstacle, Catch::StartsWith("t.ash:5: ") && Contains("`noisy`"));
}
