#include "compiler/bytecode/compiler.h"
#include "stdlib/builtins.h"

#include <catch2/catch.hpp>

using namespace ash;

namespace {

const std::string kModel = "local c = 0; local spot = 100; local model = forge() { yield spot; };\n";

std::string messagesOf(const CompiledUnit& unit) {
    std::string text;
    for (const Diagnostic& warning : unit.warnings)
        text += warning.message + ";";
    return text;
}

std::string warningsOn(const std::string& code) {
    Vm vm(standardBuiltins());
    return messagesOf(
        Compiler(vm, Compiler::Mode::Interactive).compile({"<input>", code, false, Grammar::Prompt}));
}

std::string repeated(const std::string& text, int count) {
    std::string all;
    for (int i = 0; i < count; ++i)
        all += text;
    return all;
}

} // namespace

TEST_CASE("using a lambda after its variable changed warns, once") {
    const std::string code = GENERATE(
        "spot = 101; say model(); say model();", "spot++; map([], model);", "local spot = 101; model();",
        "given c { spot = 101; } model();", "given c { spot = 101; } otherwise { c = 1; } model();",
        "each s in [1, 2] { spot = s; model(); }", "during c < 3 { model(); spot += 1; c++; }",
        "during model() < 103 { spot++; }",
        "during c { during c { model(); } given c { spot++; next; } stop; }",
        "during c { spot = 1; stop; } model();", "attempt { spot = 1; raise 0; } handle (e) { model(); }",
        "given c { model = forge() { yield -spot; }; } spot = 101; model();",
        "model = c ? model : forge() { yield 1; }; spot = 101; model();",
        "spot = 101; map([1], forge(x) { yield model(); });",
        "forge price() { yield deeper(); } forge deeper() { yield model(); } spot = 101; price();",
        "forge bump() { spot += 1; } bump(); model();");
    CAPTURE(code);
    CHECK(warningsOn(kModel + code) == "model still has the old value of spot;");
}

TEST_CASE("a stale lambda is found in functions, containers, aliases and other lambdas") {
    CHECK(warningsOn("forge delta(s) { local f = forge() { yield s; }; s += 1; yield f(); }") ==
          "f still has the old value of s;");
    CHECK(warningsOn("local outer = forge(s) { local f = forge() { yield s; }; s += 1; yield f(); };") ==
          "f still has the old value of s;");
    CHECK(warningsOn(kModel + "local same = model; spot = 1; same();") ==
          "same still has the old value of spot;");
    CHECK(warningsOn(kModel + "local twice = forge() { yield 2 * model(); }; spot = 1; twice();") ==
          "twice still has the old value of spot;");
    CHECK(warningsOn(kModel + "local make = forge() { yield forge() { yield spot; }; }; spot = 1; make();") ==
          "make still has the old value of spot;");
    const std::string code = GENERATE(
        "local m = {\"f\": model}; spot = 1; m.f();", "local m = {}; m.f = model; spot = 1; m[\"f\"]();",
        "local m = [model]; spot = 1; each f in m { f(); }", "local m = [model]; spot = 1; m[c]();",
        "local m = []; push(m, model); spot = 1; m[0]();",
        "local m = []; insert(m, 0, model); spot = 1; each f in m { f(); }",
        "local m = [model]; spot = 1; map(m, forge(f) { yield f(); });",
        "forge run(job) { yield job.f(); } local m = {\"f\": model}; spot = 1; run(m);");
    CAPTURE(code);
    CHECK(warningsOn(kModel + code) == "this lambda still has the old value of spot;");
}

TEST_CASE("ordinary uses of lambdas give no warning") {
    const std::string code = GENERATE(
        "model(); spot = 101;", "spot = model();", "c = 1; model();",
        "forge setter() { yield forge() { spot = 1; }; } setter(); model();",
        "spot = 101; model = forge() { yield spot; }; model();", "spot = 101; model = len; model([]);",
        "spot = 101; given c { model = forge() { yield spot; }; } model();",
        "during c { model(); spot++; model = forge() { yield spot; }; }",
        "during c { spot++; local f = forge() { yield spot; }; f(); }",
        "during c { local f = forge() { yield spot; }; f(); spot++; }",
        "during c { model = forge() { yield c; }; model(); c++; } model();",
        "local fs = []; during c { push(fs, forge() { yield c; }); c++; } each f in fs { f(); }",
        "during c { map([1], forge(x) { yield x * spot; }); spot++; }",
        "given c { spot = 101; } otherwise { model(); }", "given c { spot = 101; raise 1; } model();",
        "given c { spot = 101; exit(1); } model();", "during c { model(); given c { spot = 1; stop; } }",
        "forge f(s) { local g = forge() { yield s; }; given s { s = 0; yield s; } yield g(); }",
        "forge f() { local g = forge() { yield spot; }; spot = 101; yield g(); }",
        "forge rebuild() { model = forge() { yield spot; }; } spot = 101; rebuild(); model();",
        "local f = forge() { local c = 0; during c < 3 { c++; } yield c; }; c = 5; f();",
        "local f = forge() { local spot = spot; spot++; yield spot; }; f(); f();",
        "local f = forge(spot) { yield spot; }; spot = 1; f(2);", "local m = [model]; spot = 1; say len(m);",
        "model = forge() { yield model() + 1; }; model(); model();",
        "local xs = []; local f = forge() { yield len(xs); }; xs = push(xs, 1); xs[0] = 2; f();",
        "local m = {\"f\": model, \"n\": 1}; spot = 1; say m.n; m.f = len; m.f([]);",
        "local base = spot; local f = forge() { yield base; }; spot = 101; f();",
        "spot = 101; say model == none;");
    CAPTURE(code);
    CHECK(warningsOn(kModel + code).empty());
}

TEST_CASE("at a prompt, a stale lambda is followed from entry to entry") {
    Vm vm(standardBuiltins());
    Compiler compiler(vm, Compiler::Mode::Interactive);
    const auto enter = [&](const std::string& code) {
        return messagesOf(compiler.compile({"<input>", code, false, Grammar::Prompt}));
    };
    CHECK(enter(kModel).empty());
    CHECK_THROWS_AS(enter("spot = 101; missing();"), CompileError);
    CHECK(enter("model()").empty());
    CHECK(enter("local spot = 101").empty());
    CHECK(enter("model()") == "model still has the old value of spot;");
    CHECK(enter("given yes { local k = 1; model = forge() { yield spot * k; }; }").empty());
    CHECK(enter("given yes { local k = 1; k = 2; } model()").empty());
    CHECK(enter("spot = 102; model()") == "model still has the old value of spot;");
}

TEST_CASE("many lambdas and deep loops neither hide a stale one nor flood the output") {
    std::string many = "local spot = 1;";
    for (int i = 0; i < 5000; ++i)
        many += "local f" + std::to_string(i) + " = forge() { yield spot; }; given spot { spot++; }";
    CHECK(warningsOn(many + "f4999();") == "f4999 still has the old value of spot;");
    CHECK(warningsOn(kModel + repeated("during c {", 500) + "model(); spot++;" + repeated("}", 500)) ==
          "model still has the old value of spot;");
    CHECK(warningsOn(kModel + repeated("model = forge() { yield spot; }; spot++; model();", 100)) ==
          repeated("model still has the old value of spot;", 20));
}

TEST_CASE("in a script, a stale lambda is an error") {
    Vm vm(standardBuiltins());
    CHECK_THROWS_AS(Compiler(vm, Compiler::Mode::Script).compile({"t.ash", kModel + "spot = 1; model();"}),
                    CompileError);
}
