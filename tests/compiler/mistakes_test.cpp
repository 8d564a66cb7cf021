// Code that would run and give a wrong number is refused, and its harmless neighbours are not.
#include "compiler/bytecode/compiler.h"
#include "stdlib/builtins.h"

#include <catch2/catch.hpp>

using namespace ash;
using Catch::Contains;

namespace {

const std::string kNames = "local c = 1; local n = 3; local x = 2; local r = 0.05;\n";

std::string complaintOf(Compiler& compiler, const Source& source) {
    try {
        compiler.compile(source);
        return "";
    } catch (const CompileError& error) {
        return error.diagnostic.message + "\n" + error.diagnostic.notes;
    }
}

std::string complaintOf(const std::string& code) {
    Vm vm(standardBuiltins());
    Compiler compiler(vm, Compiler::Mode::Script);
    return complaintOf(compiler, {"t.ash", kNames + code});
}

void checkRefused(const std::string& wanted, std::initializer_list<const char*> codes) {
    for (const char* code : codes) {
        CAPTURE(code);
        CHECK_THAT(complaintOf(code), Contains(wanted));
    }
}

void checkAccepted(std::initializer_list<const char*> codes) {
    for (const char* code : codes) {
        CAPTURE(code);
        CHECK_THAT(complaintOf(code), Catch::Equals(""));
    }
}

} // namespace

TEST_CASE("a caret that looks like a power points to **") {
    checkRefused("'**'",
                 {"say 100 * (1 + r) ^ 2;", "say 10 ^ 6;", "say 2 ^ n;", "say 3 * x ^ 2 + 1;", "say x ^ 9;",
                  "say 1 + 2 ^ n;", "say 5 * 10 ^ -n;", "say x ^ -2;", "say x ^ (3);", "say x ^ 2.0;"});
    checkAccepted({"say 5 ^ 1;", "say n ^ 0x2;", "say 0x2 ^ n;", "say n ^ x;", "say n ^ 255;",
                   "say (n * 2) ^ x;", "say n ^ 2 ** x;", "say n ^ (2 * x);"});
}

TEST_CASE("operators that group otherwise elsewhere need brackets") {
    checkRefused("needs brackets",
                 {"say not x > 10;", "say not x == n;", "say not x % 2 == 0;", "say not x + 1;",
                  "say c and not x < 1;", "say not x & 1;", "say x & 1 == 0;", "say 0 != x & 1;",
                  "say x & 1 == n & 1;", "say 1 << x > n;", "say x | n < 3;", "say 1 << x | 1 << n;",
                  "say x | n & 1;", "say x & n >> 1;"});
    checkAccepted({"say not (x > 10);", "say (not x) == c;", "say not x and n;", "say not x ? 1 : 2;",
                   "say c == not x;", "say (x & 1) == 0;", "say x & (1 == 0);", "say x > 1 & n > 1;",
                   "say x > 1 | n > 1 | not c;", "say x >> 6 & 63 | 128;", "say (x | n) & 1;"});
}

TEST_CASE("an inner local may not hide a variable that can be read later") {
    checkRefused("leave out 'local'",
                 {"each i in range(3) { local r = i * 10; } say r;", "given c { local r = 1; } r += 1;",
                  "during r < 1 { local r = 2; }", "during c { say r; given x { local r = 2; } }",
                  "during c { given x { local r = 2; next; } say r; }",
                  "during c { local r = 2; stop; } say r;",
                  "forge f(v) { given v > 9 { local v = 9; } yield v; }",
                  "given c { local r = 1; } given x { r = 2; } say r;",
                  "attempt { local r = 1; raise 0; } handle (e) { say r; }",
                  "attempt { given c { local r = 1; } r = num(input()); } handle (e) { say r; }",
                  "forge f() { yield r; } given c { local r = 1; say f(); }",
                  "forge f() { yield r; } local g = f; given c { local r = 1; } g();",
                  "given c { local r = 1; } say map([1], forge(v) { yield r; });",
                  "given c { local r = 1; given x { local r = 2; } say r; }",
                  "local f = forge() { given c { local r = 1; } yield r; };"});
    checkAccepted(
        {"during n < 9 { local n = n + 1; } say n;", "local r = 1; say r;", "given c { local r = 1; say r; }",
         "say r; during c { local r = 1; say r; }", "given c { local r = 1; } local r = 2; say r;",
         "given c { local r = 1; } given x { r = 2; } otherwise { r = 3; } say r;",
         "given c { local r = 1; exit(r); } say r;", "given c { local r = 1; } each r in [1] { say r; }",
         "forge f(v) { given v { local v = 9; yield v; } yield v; }",
         "forge f() { given c { local r = 1; say r; } yield r; }",
         "during c { local v = 1; say v; given x { local v = 2; say v; } }",
         "forge f() { yield r; } f(); given c { local r = 1; say r; }",
         "local f = forge() { local r = 1; yield r; }; say r;"});
}

TEST_CASE("a lambda may not assign to what it copied") {
    checkRefused("local n = n;",
                 {"map([1], forge(v) { n += v; });", "map([1], forge(v) { n = v; });",
                  "map([1], forge(v) { given v { n++; } });", "map([1], forge(v) { local n = n + v; });",
                  "forge f(n) { yield forge() { yield forge() { n--; }; }; }",
                  "local f = forge() { during n < 9 { local n = n + 1; } };"});
    checkAccepted(
        {"map([1], forge(v) { local n = n; n += v; yield n; });", "map([1], forge(n) { n++; yield n; });",
         "map([1], forge(v) { local n = n + v; yield n; });",
         "local m = {}; map([1], forge(v) { m.k = v; });", "forge f() { map([1], forge(v) { n += v; }); }"});
}

TEST_CASE("a variable may not hide one from a function that is used in its scope") {
    checkRefused(
        "hides the r that",
        {"forge f() { yield r; } each r in [1] { say f(); }",
         "forge f() { yield g(); } forge g() { yield r; } each r in range(2) { given c { say [r, f()]; } }",
         "forge f() { yield r; } each r in [1] { say simulate(9, 1, f); }",
         "forge f() { yield r; } each r in [1] { say simulate(9, 1, forge() { yield f(); }); }",
         "forge f() { yield r; } forge sweep() { each r in [1] { say f(); } }",
         "forge f() { yield map([1], forge(v) { yield r; }); } each r in [1] { say f(); }",
         "local f = forge() { yield r; }; each r in [1] { say f(); }",
         "forge f() { yield r; } local all = [f]; each r in [1] { each g in all { say g(); } }",
         "forge f() { yield r; } say map([1], forge(r) { yield f(); });",
         "forge f() { yield r; } forge at(r) { yield f(); }",
         "forge f() { yield r; } forge stressed() { local r = 1; yield f(); }"});
    checkAccepted({"forge f(r) { yield r; } each r in [1] { say f(r); }",
                   "forge f() { yield r; } each v in [1] { r = v; f(); }",
                   "forge f() { yield r; } local base = f(); each r in [f()] { say base * r; }",
                   "forge f() { yield r; } forge g(r) { yield f() + r; }",
                   "local old = r; each r in [1] { say old; }"});
}

TEST_CASE("at a prompt, any variable can be read later, and functions of earlier entries count") {
    Vm vm(standardBuiltins());
    Compiler compiler(vm, Compiler::Mode::Interactive);
    const auto enter = [&](const std::string& code) {
        return complaintOf(compiler, {"<input>", code, false, Grammar::Prompt});
    };
    CHECK(enter(kNames + "forge f() { yield r; }").empty());
    CHECK(enter("forge g() { yield f(); }").empty());
    CHECK_THAT(enter("given c { local r = 1; }"), Contains("leave out 'local'"));
    CHECK_THAT(enter("each r in [1] { g(); }"), Contains("hides the r that g reads"));
    CHECK(enter("forge f() { yield 1; }").empty());
    CHECK(enter("each r in [1] { g(); }").empty());
}

TEST_CASE("deep loops around a hidden variable are checked in linear time") {
    std::string code;
    for (int depth = 0; depth < 600; ++depth)
        code += "during c { local r = 1; say r; ";
    CHECK(complaintOf(code + std::string(600, '}')).empty());
}
