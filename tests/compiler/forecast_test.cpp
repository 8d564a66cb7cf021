#include "compiler/bytecode/compiler.h"
#include "compiler/native/forecast.h"
#include "compiler/native/loop_estimates.h"
#include "stdlib/builtins.h"

#include <catch2/catch.hpp>

#include <algorithm>

using namespace ash;

namespace {

// The interpreter's ticks serve as the clock.
class Watcher final : public Accelerator {
public:
    explicit Watcher(const std::string& code) {
        vm.accelerator = this;
        REQUIRE_FALSE(
            vm.run(*Compiler(vm, Compiler::Mode::Script).compile({"t.ash", code}).entry).isFailed());
        REQUIRE(forecasts.size() >= 40);
    }

    // The forecast after a quarter of the run, over the time that was really left.
    double accuracy() const {
        const size_t quarter = forecasts.size() / 4;
        return forecasts[quarter] / static_cast<double>(forecasts.size() - quarter);
    }
    double longest() const { return std::ranges::max(forecasts); }

    Instruction* onTick(Instruction* place, Value* registers) override {
        forecasts.push_back(forecast.secondsLeft(
            vm.program, place, registers, static_cast<double>(forecasts.size()),
            [&](const Prototype& function) -> auto& { return loops = findLoops(function); }));
        return place;
    }
    void noteExit(uint32_t, const Instruction*, uint32_t) noexcept override {}
    void beforeRun() override {}

private:
    Vm vm{standardBuiltins()};
    Forecast forecast;
    std::vector<Loop> loops;
    std::vector<double> forecasts;
};

const std::string kWork = "forge work() { each i in range(1000) {} }";

} // namespace

TEST_CASE("the time left is forecast from the outermost loop, however its bound is written") {
    const std::string code =
        GENERATE("each round in range(400) { work(); }", "each round in zeros(400) { work(); }",
                 "local n = 40; local i = 0; during i <= n * 10 - 1 { work(); i++; }",
                 "local left = 400; during left > 0 { work(); left--; }",
                 "local seen = []; during len(seen) < 400 { push(seen, work()); }",
                 "local n = 400; local i = 0; forge step() { work(); i++; } during i < n { step(); }",
                 "forge main(n) { each round in range(n) { work(); } } main(400);");
    INFO(code);
    CHECK(Watcher(kWork + code).accuracy() == Approx(1).margin(0.1));
}

TEST_CASE("nothing is forecast for a loop whose end cannot be told") {
    const std::string code = GENERATE("local i = 0; during i != 400 { work(); i++; }",
                                      "local s = \"\"; during s < repeat(\"a\", 400) { work(); s += \"a\"; }",
                                      "local error = 1; during error > 0.02 { work(); error *= 0.99; }",
                                      "map(zeros(400), forge(x) { yield work(); });");
    INFO(code);
    CHECK(Watcher(kWork + code).longest() == 0);
}

TEST_CASE("constants tell of a slow loop before it runs, and of the inner nest that takes its time") {
    // The line of the loop that takes a billion instructions, or 0.
    const auto [code, line] = GENERATE(table<std::string, uint32_t>({
        {"each i in range(1e9) {}", 1},
        {"each i in range(1e7) {}", 0},
        {"each i in range(10) {}\nlocal n = 1e4; local i = 0; during i <= n * n * n { i++; }", 2},
        {"local n = 1e6; forge work() { each i in range(n) {} }\neach j in range(1, n, 2) { work(); }", 2},
        {"forge main(n) { each i in range(n) {} }\nmain(1e9);", 1},
        {"each t in range(1000) {\neach i in range(1000) {\neach j in range(1000) {} } }", 2},
        {"each t in range(1e5) {\neach i in range(100) {\neach j in range(100) {} } }", 1},
        {"each i in range(1e9) { given i > 5 { stop; } }", 0},
        {"local i = 1; during i < 1e9 { i *= 2; }", 0},
        {"given len(argv()) > 1 { each i in range(1e9) {} }", 0},
        {"local n = 1e9; given len(argv()) > 1 { n = 5; } each i in range(n) {}", 0},
        {"forge f(n) { each i in range(2) { f(n); } } f(1);", 0},
    }));
    INFO(code);
    Vm vm(standardBuiltins());
    const std::vector<LoopEstimate> estimates =
        estimateLoops(*Compiler(vm, Compiler::Mode::Script).compile({"t.ash", code}).entry);
    const LoopEstimate* slow = firstSlowLoop(estimates, 1e9);
    CHECK((slow ? slow->function->file->lineOf(slow->function->spans[slow->loop.last].offset) : 0) == line);
}
