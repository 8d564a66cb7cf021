#include "tests/ashvm/ashvm.h"
#include "tests/support/skip.h"
#include "vm/limits.h"

using namespace test;

namespace {

// Each # becomes the number of the repeat.
std::string repeated(const std::string& pattern, size_t count) {
    std::string text;
    for (size_t i = 0; i < count; ++i)
        for (const char byte : pattern)
            byte == '#' ? text += std::to_string(i) : text += byte;
    return text;
}

void expectRefusal(const std::string& code, const std::string& message) {
    const Outcome outcome = script(code);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Contains(message));
}

} // namespace

TEST_CASE("large generated scripts run") {
    CHECK(script("local t = 0;" + repeated("t += #.5;", 100000) + "say t;").out == "5000000000\n");
    CHECK(script(repeated("local c# = \"text#\";", 100000) + "say c0 + c99999;").out == "text0text99999\n");
    CHECK(script("say len({" + repeated("\"k#\": #,", 100000) + "});").out == "100000\n");
    CHECK(script("local m = [" + repeated("[" + repeated("#,", 1000) + "],", 1000) +
                 "]; say [len(m), m[999][998]];")
              .out == "[1000, 998]\n");
    CHECK(script("local x = 7;" + repeated("given x == -# {} otherwise ", 20000) + "{ say x; }").out ==
          "7\n");
    CHECK(script("say 1" + std::string(400, '0') + "; say len(\"" + std::string(5000000, 'x') + "\");").out ==
          "inf\n5000000\n");
}

TEST_CASE("ten thousand calls nest, with many locals and through every callback") {
    CHECK(script("forge f(n) {" + repeated("local v# = n;", 1000) +
                 "yield n == 0 ? 0 : f(n - 1) + v999 / n; } say f(10000);")
              .out == "10000\n");
    const std::string call = GENERATE("map([n - 1], down);", "filter([n - 1], down);",
                                      "reduce([n - 1], forge(t, x) { down(x); }, 0);",
                                      "sort([1, 2], forge(x, y) { yield down(n - 1); });");
    const std::string code = "forge down(n) { given n == 0 { say \"bottom\"; yield 0; } " + call +
                             " yield 0; } down(10000); attempt { down(-1); } handle (e) { say e; }";
    CHECK(inShell(R"(ulimit -s 512; "$0" -e "$1")", code).out == "bottom\nstack overflow\n");
}

TEST_CASE("nesting in source has a limit, and works up to it") {
    const auto [open, close] = GENERATE(table<std::string, std::string>({{"(", ")"},
                                                                         {"[", "]"},
                                                                         {"- ", ""},
                                                                         {"not ", ""},
                                                                         {"1 ** ", ""},
                                                                         {"no ? 0 : ", ""},
                                                                         {"{\"k\": ", "}"},
                                                                         {"abs(", ")"}}));
    CAPTURE(open);
    const size_t fits = ash::kMaxNesting - 1;
    CHECK(script("local x = " + repeated(open, fits) + "1" + repeated(close, fits) + ";").status == 0);
    expectRefusal("local x = " + repeated(open, fits + 1) + "1" + repeated(close, fits + 1) + ";",
                  "nested too deeply");
    expectRefusal("local x = " + repeated(open, 300000), "the limit is 2000");
}

TEST_CASE("blocks, chains, registers and captures have limits that are named") {
    expectRefusal(repeated("given yes {", 100000), "nested too deeply");
    expectRefusal("local f = " + repeated("forge() { yield ", 100000), "nested too deeply");

    CHECK(script("local x = 1; say x" + repeated("+x", ash::kMaxChain) + ";").out == "200001\n");
    expectRefusal("local x = 1; say x" + repeated("+x", ash::kMaxChain + 1) + ";", "the limit is 200000");
    expectRefusal("local x = 1; say x" + repeated(".k", ash::kMaxChain + 1) + ";", "the limit is 200000");

    CHECK(script("forge f() {" + repeated("local v# = 1;", ash::kMaxRegisters) + "} f();").status == 0);
    expectRefusal("forge f() {" + repeated("local v# = 1;", ash::kMaxRegisters + 1) + "}",
                  "the limit is 65000");

    const auto capturing = [](size_t count) {
        return repeated("local v# = 1;", count) + "say forge() { yield 0" + repeated("+v#", count) + "; }();";
    };
    CHECK(script(capturing(ash::kMaxCaptures)).out == "1023\n");
    expectRefusal(capturing(ash::kMaxCaptures + 1), "the limit is 1023");
}

TEST_CASE("a chain of imports has a limit") {
    const ScratchDir folder;
    for (size_t i = 0; i <= ash::kMaxImportDepth; ++i)
        folder.write("m" + std::to_string(i) + ".ash", "@import <./m" + std::to_string(i + 1) + ".ash>;");
    folder.write("m1001.ash", "");
    CHECK(ashvm({folder.path() / "m1.ash"}).status == 0);
    CHECK_THAT(ashvm({folder.path() / "m0.ash"}).err,
               Contains("imports are nested too deeply") && Contains("the limit is 1000 files"));
}

TEST_CASE("data of any depth is collected and printed") {
    CHECK(script(R"(local a = []; local i = 0; during i < 500000 { a = [{"k": a}]; i++; } say len(str(a));)")
              .out == "4500002\n");
}

TEST_CASE("what is not a script is refused") {
    expectRefusal(readFile(program("ashvm")), "this looks like a binary file");
    expectRefusal(std::string("\xFF\xFEs\0a\0y\0", 8), "UTF-16");
    const ScratchDir folder;
    const std::string huge = folder.write("huge.ash", "");
    std::filesystem::resize_file(huge, ash::kMaxSourceBytes + 1);
    CHECK_THAT(ashvm({huge}).err, Contains("at most 256 MiB"));
}

TEST_CASE("a huge request is refused before any work") {
    const std::string request = GENERATE(R"(repeat("ab", 1e18);)", R"(repeat("ab", 1 / 0);)",
                                         R"(replace(wide, "x", wide);)", R"(join(split(wide, ""), wide);)",
                                         "matrix_mul(map(ones, forge(x) { yield [x]; }), [ones]);");
    CHECK_THAT(
        script(R"(local wide = repeat("x", 1000000); local ones = map(split(wide, ""), len); attempt { )" +
               request + " } handle (e) { say e; }")
            .out,
        Contains("out of memory"));
}

TEST_CASE("running out of address space is an error that can be handled") {
    if (kSanitized)
        skip("a sanitizer needs more address space than the limit allows");
    const std::string growth = GENERATE("kept = [kept];", "push(kept, 1);", "kept = [str([kept, kept])];");
    const Outcome outcome = inShell(R"(ulimit -v 150000; "$0" -e "$1")",
                                    "forge fill() { local kept = []; during yes { " + growth +
                                        " } } attempt { fill(); } handle (e) { say e; }");
    CHECK(outcome.out == "out of memory\n");
    CHECK(outcome.status == 0);
}
