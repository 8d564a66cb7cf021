#include "compiler/bytecode/compiler.h"
#include "compiler/native/analysis/program_analysis.h"
#include "stdlib/builtins.h"

#include <catch2/catch.hpp>

using namespace ash;

namespace {

class Analysed {
public:
    explicit Analysed(const std::string& code) : analysis(compile(code), {}) {}

    const AnalysedFunction& operator[](const std::string& name) const {
        const auto functions = vm.program.compiledFunctions();
        return *analysis.find(*std::ranges::find(functions, name, &Prototype::name));
    }

private:
    std::vector<const Prototype*> compile(const std::string& code) {
        Compiler(vm, Compiler::Mode::Script).compile({"t.ash", code});
        return vm.program.compiledFunctions();
    }

    Vm vm{standardBuiltins()};
    ProgramAnalysis analysis;
};

// One letter for each: i for an integer, w for one of any width, n for a double, s, a, m, f, and ? for
// anything else.
std::string letters(const Facts& facts, size_t count) {
    std::string text;
    for (const Fact& fact : std::span(facts).first(count))
        text += fact.isWhole()                    ? 'i'
                : fact.wide                       ? 'w'
                : std::has_single_bit(fact.types) ? "n???samf"[std::countr_zero(fact.types)]
                                                  : '?';
    return text;
}

} // namespace

TEST_CASE("counters and bounded hashes are integers, while growing sums and products are doubles") {
    const Analysed program(R"(
        local i = 0; local hash = 7; local sum = 0; local product = 1; local mixed = 1; local text = "";
        during i < 100 {
            say [product, mixed, text];
            hash = (hash * 31 + i) % 1009; sum += i; product *= 3; mixed = i > 5 ? none : 2; text += "x"; i++;
        })");
    CHECK(letters(program[""].atLoop.begin()->second, 6) == "iinn?s");
}

TEST_CASE("bit operations give integers, and so do min and max of whole numbers") {
    const Analysed program(R"(
        forge takes(mixed, masked, shifted, summed, least, fractional) {}
        local crc = 1;
        each byte in [3, 4] {
            crc = byte ^ (crc >> 8);
            takes(crc, crc & 255, byte >> 40, crc + 1, min(len([]), 3, 7), max(len([]), 0.5));
        })");
    CHECK(letters(program["takes"].signature, 6) == "wiinin");
}

TEST_CASE("types follow values through arrays, records, callbacks and calls") {
    const Analysed program(R"(
        forge takes(index, price, name, order, either) {}
        forge by_value(n) {}
        local orders = map([1, 2], forge(x) { yield {"price": x / 2, "name": str(x)}; });
        each order in orders { takes(len(orders) - 1, order.price, order.name, order, order.price > 0 ? [] : "none"); }
        by_value(1);
        map([1], by_value);)");
    CHECK(letters(program["takes"].signature, 5) == "insm?");
    CHECK(letters(program["by_value"].signature, 1) == "n");
}

TEST_CASE("small functions inline, purely if they have no effect, and recursive ones do not") {
    const Analysed program(R"(
        forge square(x) { yield x * x; }
        forge norm(p) { yield sqrt(square(p.x) + square(p.y)); }
        forge bump(p) { p.x += square(2); }
        forge down(n) { yield n == 0 ? 0 : down(n - 1); }
        local p = {"x": 1, "y": 2}; bump(p); down(norm(p));)");
    CHECK(program["norm"].pure);
    CHECK_FALSE(program["norm"].allocates);
    CHECK(program["bump"].inlines);
    CHECK_FALSE(program["bump"].pure);
    CHECK_FALSE(program["down"].inlines);
}

TEST_CASE("a loop over a range counts in integers, and allocates nothing") {
    const Analysed program(R"(
        forge takes(from_zero, from_one, fraction) {}
        forge walk(n) { each i in range(n) { each j in range(1, i) { each x in range(0, 1, 0.5) { takes(i, j, x); } } } }
        walk(3);)");
    CHECK(letters(program["takes"].signature, 3) == "iin");
    CHECK_FALSE(program["walk"].allocates);
}
