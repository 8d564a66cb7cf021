#include "compiler/bytecode/compiler.h"
#include "stdlib/builtins.h"
#include "tests/support/scratch.h"
#include "vm/disassemble.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <random>

using namespace ash;

namespace {

std::string listing(const std::string& code) {
    Vm vm(standardBuiltins());
    Compiler(vm, Compiler::Mode::Script).compile({"t.ash", code});
    return "\n" + disassemble(vm.program);
}

} // namespace

TEST_CASE("a counted loop tests at the bottom, with constants in its instructions") {
    CHECK(listing("local a = []; local i = 0; during i < 2 * 5 { push(a, 1 - i); i++; }") == R"(
top level in t.ash: 0 parameters, 0 captures, 3 registers
  0    line 1    NewArray        r0, []
  1    line 1    Load            r1, 0
  2    line 1    Jump            -> 6
  3    line 1    KSubtract       r2, r1, 1
  4    line 1    Push            r2, r0, r2
  5    line 1    StepLessK       r1, r1, 1
  6    line 1    JumpLessK       r1, 10 -> 3
  7    line 1    ReturnK         none
)");
}

TEST_CASE("only a file variable that a function shares gets a cell, and a lambda copies") {
    CHECK(listing("local shared = 1; local own = 2;\nforge f(p) { yield p.x + shared; }\nf(forge() { yield "
                  "own; });") == R"(
f in t.ash: 1 parameter, 0 captures, 3 registers
  0    line 2    GetField        r1, r0, "x"
  1    line 2    GetCell         r2, cell0
  2    line 2    Add             r1, r1, r2
  3    line 2    Return          r1

top level in t.ash: 0 parameters, 0 captures, 3 registers
  0    line 1    Load            r0, 1
  1    line 1    SetCell         r0, cell0
  2    line 1    Load            r0, 2
  3    line 3    Move            r2, r0
  4    line 3    NewClosure      r2, lambda@3:3 [r2]
  5    line 3    CallNamed       r1, f(r2)
  6    line 3    ReturnK         none

lambda@3:3 in t.ash: 0 parameters, 1 capture, 1 register
  0    line 3    Return          r0
)");
}

TEST_CASE("damaged scripts compile or give a located error") {
    std::vector<std::string> scripts;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(test::sourceDir() / "tests/cases"))
        if (entry.path().extension() == ".ash")
            scripts.push_back(test::readFile(entry.path()));
    std::ranges::sort(scripts);
    std::mt19937 random(1);
    int refused = 0;
    for (int round = 0; round < 4000; ++round) {
        std::string text = scripts[random() % scripts.size()];
        const std::string& donor = scripts[random() % scripts.size()];
        const size_t place = random() % text.size();
        if (round % 4 == 0)
            text.resize(place);
        else if (round % 4 == 1)
            text[place] = static_cast<char>(random());
        else
            text.replace(place, random() % 8, donor, random() % donor.size(), random() % 12);
        CAPTURE(text);
        Vm vm(standardBuiltins());
        try {
            Compiler(vm, Compiler::Mode::Script).compile({"t.ash", text});
            REQUIRE(disassemble(vm.program).find("ReturnK") != std::string::npos);
        } catch (const CompileError& error) {
            ++refused;
            REQUIRE(render(error.diagnostic, false).find("--> t.ash:") != std::string::npos);
        }
    }
    CHECK(refused > 1000);
}

TEST_CASE("a loop over a range is a counted loop") {
    CHECK(listing("local n = 5; each i in range(n) { say i; } each j in range(n, 0, -2) { say j; }") == R"(
top level in t.ash: 0 parameters, 0 captures, 6 registers
  0    line 1    Load            r0, 5
  1    line 1    Move            r2, r0
  2    line 1    CallBuiltin     r1, range_length(r2)
  3    line 1    Load            r2, 0
  4    line 1    Jump            -> 7
  5    line 1    Say             r2
  6    line 1    StepLess        r2, r2, 1
  7    line 1    JumpLess        r2, r1 -> 5
  8    line 1    Move            r3, r0
  9    line 1    Load            r4, 0
  10   line 1    Load            r5, -2
  11   line 1    Move            r1, r3
  12   line 1    CallBuiltin     r2, range_length(r3..r5)
  13   line 1    Load            r3, 0
  14   line 1    Jump            -> 19
  15   line 1    MultiplyK       r4, r3, 2
  16   line 1    Subtract        r4, r1, r4
  17   line 1    Say             r4
  18   line 1    StepLess        r3, r3, 1
  19   line 1    JumpLess        r3, r2 -> 15
  20   line 1    ReturnK         none
)");
}
