#include "compiler/bytecode/compiler.h"
#include "compiler/native/analysis/program_analysis.h"
#include "compiler/native/analysis/vector_loop.h"
#include "stdlib/builtins.h"

#include <catch2/catch.hpp>

#include <algorithm>

using namespace ash;

namespace {

// Of the code's first loop.
bool isVectorised(const std::string& code) {
    Vm vm(standardBuiltins());
    const std::string script = R"(local rate = 2; local total = 0; local cursor = 0;
        forge square(x) { yield x * x; }
        forge noisy(x) { say x; yield x; }
        forge work(x, y, g, p, words, n, k) { local s = 0; local i = 0; )" +
                               code + R"( yield s; }
        work([1], [2], [[3]], {"xs": [4], "dt": 1}, ["a"], 5, 6);)";
    Compiler(vm, Compiler::Mode::Script).compile({"t.ash", script});
    const auto functions = vm.program.compiledFunctions();
    const ProgramAnalysis analysis(functions, {});
    const AnalysedFunction& work = *analysis.find(*std::ranges::find(functions, "work", &Prototype::name));
    return vectorise(analysis, work, work.graph.loops.at(0)).has_value();
}

} // namespace

TEST_CASE("loops whose rounds do not wait for each other are vectorised") {
    const std::string code = GENERATE(
        "each j in range(n) { y[j] = k * x[j] + y[j]; }", "during i < len(x) - 1 { x[i] *= rate; i++; }",
        "during cursor <= n { x[cursor] = 0; cursor += 1; }", "each v in x { y[i] = square(v); i++; }",
        "each j in range(1, n) { g[k][j] = g[k - 1][j] + g[k + 1][j - 1]; }",
        "each j in range(n) { x[k * n + j] = y[(k - 1) * n + j] * j; }",
        "each j in range(n, 0, -1) { x[j] = max(x[j], x[j - 1]); }",
        "each j in range(n) { x[j] = x[j + 1]; }",
        "each j in range(n) { y[j] = x[(j + 1) % n] - x[max(j - 1, 0)]; }",
        "each j in range(n) { x[j] = min(x[j], x[k] + y[j]); }", "each j in range(8, n) { x[j] = x[j - 8]; }",
        "each j in range(n) { p.xs[j] += p.dt * sin(k); }",
        "each j in range(n) { y[j] = j > 0 and x[j - 1] < 0 ? sqrt(abs(x[j])) : min(x[j], 1); }",
        "each j in range(n) { given x[j] < 0 { next; } y[j] = x[j]; total += y[j]; }",
        "each v in x { given v > s { s = v; } }", "each v in x { given v > k { s++; } }");
    INFO(code);
    CHECK(isVectorised(code));
}

TEST_CASE("a loop that would change a bit, or gain nothing, stays scalar and costs LLVM no more") {
    const std::string code = GENERATE(
        "each j in range(n) { s += x[j] * y[j]; }", "each j in range(n) { s += x[j]; y[j] = s; }",
        "each j in range(n) { s = s * 0.5 + x[j]; y[j] = 0; }", "each j in range(1, n) { x[j] += x[j - 1]; }",
        "each j in range(7, n) { x[j] = x[j - 7]; }", "each j in range(n) { x[j + 1] = 1; y[j] = x[j]; }",
        "each j in range(n) { s = x[j]; y[j] = s; }", "each j in range(3) { y[j] = x[j]; }",
        "each j in range(n) { y[k] += x[j]; }", "each j in range(n) { y[j] = g[j][k]; }",
        "each j in range(n) { y[j] = x[y[j]]; y[j + 1] = 0; }", "each j in range(n) { x[j] = x[n - j]; }",
        "each j in range(n) { y[j] = x[j] % 2; }", "each j in range(0, n, 2) { y[j] = 0; }",
        "each j in range(n) { y[j] = exp(x[j]); }", "each j in range(n) { y[j] = random(); }",
        "each j in range(n) { y[j] = noisy(j); }", "each j in range(n) { push(y, x[j]); }",
        "each j in range(n) { given x[j] < 0 { stop; } y[j] = 1; }",
        "each j in range(n) { given x[j] < 0 { raise j; } y[j] = 1; }",
        "each j in range(n) { words[j] += words[j + 1]; }", "during x[i] > 0 { y[i] = 0; i++; }",
        "each j in range(n) { given x[j] > s { s = x[j]; y[j] = 1; } }");
    INFO(code);
    CHECK_FALSE(isVectorised(code));
}
