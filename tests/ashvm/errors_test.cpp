#include "tests/ashvm/ashvm.h"

using namespace test;

namespace {

void expectReports(std::initializer_list<std::pair<const char*, const char*>> cases) {
    for (const auto& [code, text] : cases) {
        CAPTURE(code);
        const Outcome outcome = script(code);
        CHECK(outcome.status == 1);
        CHECK_THAT(outcome.err, Contains(text));
    }
}

} // namespace

TEST_CASE("a report has the place, the line, a caret, the types and the calls") {
    CHECK(script("forge label(n) {\n\tyield \"é\" + n;\n}\nmap([1], forge(x) { yield label(x); });\n").err ==
          R"(error: invalid operand type in '+'
  --> <stdin>:2:12
 2 |     yield "é" + n;
   |               ^
   = the operands are a string ("é") and a number (1)
   = str() turns a number into text, and num() text into a number
call trace, innermost first:
  in label() at <stdin>:2:12
  in a lambda at <stdin>:4:27
  in the top level at <stdin>:4:1
)");
}

TEST_CASE("run-time errors name their culprits") {
    expectReports({
        {R"(local m = {"price": 1}; say m.prise;)", R"(did you mean "price"?)"},
        {"say [1, 2][-1];", "the index is -1, but the array has 2 elements"},
        {"local a = []; a[0] = 1;", "only push(array, value) makes an array longer"},
        {"given [] {}", "but this is an array ([])"},
        {"local f = 5; f();", "but this is a number (5)"},
        {"local f = forge(a, b) {}; f(1);", "the function is forge(a, b), from <stdin>:1"},
        {"push(1, none);", "it was given a number (1), none\n   = usage: push(array, value)"},
        {"map([yes], sqrt);", "usage: sqrt(number)"},
        {R"(sort([1, "a"]);)", R"(the array holds a number (1) and a string ("a"))"},
        {R"(read_file("no/such");)", R"("no/such": No such file)"},
        {"say none < 1;", "the operands are none and a number (1)"},
    });
}

TEST_CASE("misspelt names get a suggestion") {
    expectReports({
        {"local total = 1; say totl;", "did you mean 'total'?"},
        {"local total = 1; forge f() { Total = 2; }", "did you mean 'total'?"},
        {"say matrix_mult([], []);", "did you mean 'matrix_mul'?"},
        {"forge area() {} aera();", "did you mean 'area'?"},
        {"durring 1 < 2 {}", "did you mean 'during'?"},
        {"locl x = 1;", "did you mean 'local'?"},
        {"say pie;", "did you mean 'pi'?"},
        {"pi = 3;", "pi is a constant; 'local pi = ...' hides it"},
        {"say pi();", "pi is a constant; write it without brackets"},
        {"say late; local late = 1;", "declared further down"},
    });
    CHECK_THAT(script("say zebra;").err, !Contains("did you mean"));
}

TEST_CASE("words and symbols of other languages get their Ash form") {
    expectReports({
        {"if (1 < 2) { say 1; }", "did you mean 'given'?"},
        {"if 1 < 2 { say 1; }", "'if' is not a keyword in Ash\n  --> <stdin>:1:1"},
        {"while (yes) {}", "did you mean 'during'?"},
        {"for (local i = 0; i < 3; i++) {}", "did you mean 'each'?"},
        {"given yes {} else {}", "did you mean 'otherwise'?"},
        {"forge f() { return 1; }", "did you mean 'yield'?"},
        {"forge f() { return -1; }", "did you mean 'yield'?"},
        {"forge f() { return [1, 2]; }", "did you mean 'yield'?"},
        {"forge f() { return (1); }", "did you mean 'yield'?"},
        {"during yes { break; }", "did you mean 'stop'?"},
        {"say true;", "did you mean 'yes'?"},
        {"print(1);", "did you mean 'say'?"},
        {"function f() {}", "did you mean 'forge'?"},
        {"local f = function(x) { yield x; };", "did you mean 'forge'?"},
        {"attempt {} catch (e) {}", "did you mean 'handle'?"},
        {"say 1 && 2;", "did you mean 'and'?"},
        {"say !yes;", "did you mean 'not'?"},
        {"say 'a';", "double quotes"},
        {"local x = 1; given x = 1 {}", "'==' compares"},
        {"say {key: 1};", "a key in double quotes"},
        {"say [1, 2, 3][0:2];", "slice(array, start, end)"},
        {"each i, x in [1] {}", "each i in range(len(xs))"},
        {"each i in 10 {}", "write range(...)"},
        {"say 1, 2;", "say format("},
        {"local f = x => x;", "a lambda is written forge(x)"},
        {"local xs = []; xs.push(1);", "push(xs, x)"},
        {"say randn();", "did you mean 'random_normal'?"},
    });
    // They are ordinary names all the same.
    CHECK(script("local return = 2; local var = 3; var += return; say var;").out == "5\n");
}

TEST_CASE("syntax errors point at the fault") {
    expectReports({
        {"say 1\nsay 2;", "expected ';' at the end of the statement\n  --> <stdin>:1:6"},
        {"given yes {\n  say 1;\n", "the '{' at <stdin>:1:11 is still open"},
        {"say [1 2];", "expected ',' or ']', found '2'"},
        {"local next = 1;", "'next' is a keyword"},
        {"local x = 1; (x) = 2;", "cannot assign to this expression"},
        {"@import <lib/geo>;", "library import name must not contain '.' or '/'"},
        {"@import <./geo>;", "relative import path must end in '.ash'"},
        {"@import <geo>;", "ash.libs/geo/geo.ash or @ash-modules/geo/geo.ash"},
    });
}

TEST_CASE("a report stays short, and sends a terminal no control bytes") {
    const std::string wide =
        script("say [" + std::string(5000, ' ') + "\"\x1b[2J\", x" + std::string(5000, ' ') + "];").err;
    CHECK(wide.size() < 600);
    CHECK_THAT(wide, Contains("\"?[2J\", x") && Contains("<stdin>:1:5014"));
    const std::string deep = script("forge f() { f(); }\nf();").err;
    CHECK(deep.size() < 1200);
    CHECK_THAT(deep, StartsWith("error: stack overflow") && Contains("more calls") &&
                         Contains("top level at <stdin>:2:1"));
}
