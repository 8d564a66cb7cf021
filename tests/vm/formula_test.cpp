#include "base/workers.h"
#include "compiler/bytecode/compiler.h"
#include "stdlib/builtins.h"
#include "vm/formula/steps.h"
#include "vm/vector_width.h"
#include "vm/vm.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <random>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace ash;

namespace {

Value anyOperand(std::mt19937_64& random, char kind, bool isTame) {
    constexpr double kSpecial[] = {0,    -0.0,      1,     -1,    2,        0.5,       3,  709.9,
                                   -745, 0x1p-1074, 1e300, -1e22, INFINITY, -INFINITY, NAN};
    const double unit = static_cast<double>(random() >> 11) * 0x1p-53;
    if (kind == 'f')
        return Value::boolean(unit < 0.5);
    switch (isTame ? 0 : random() % 4) {
    case 0: return Value(unit);
    case 1: return Value(kSpecial[random() % std::size(kSpecial)]);
    case 2: return Value((unit - 0.5) * 60);
    default: return Value(std::ldexp(unit - 0.5, static_cast<int>(random() % 200) - 100));
    }
}

size_t bytesAfter(const std::string& formula) {
    Vm vm(standardBuiltins());
    const std::string script =
        "local xs = range(20000); local rows = zeros(10, 2000); local ys = " + formula + ";";
    REQUIRE(!run(vm, Compiler(vm, Compiler::Mode::Script).compile({"t.ash", script})).isFailed());
    REQUIRE(vm.heap.collections() == 0);
    return vm.heap.heldBytes();
}

} // namespace

TEST_CASE("a block has the bits of its elements, with every instruction set") {
    std::vector<Steps> tables{portableSteps()};
#if defined(__x86_64__)
    if (vectorWidth() >= VectorWidth::Avx2)
        useAvx2(tables.emplace_back(portableSteps()));
    if (vectorWidth() >= VectorWidth::Avx512)
        useAvx512(tables.emplace_back(portableSteps()));
#endif
    constexpr size_t kCount = 256 * kGroup;
    std::mt19937_64 random(1);
    for (size_t index = 0; index < std::size(kElementwise); ++index) {
        const auto op = static_cast<Elementwise>(index);
        if (rulesOf(op)[1])
            continue; // these have only the plain loop
        std::array<std::vector<Value>, 3> operands;
        std::array<OperandBlock, 3> blocks{};
        for (size_t which = 0; which < 3; ++which) {
            for (size_t i = 0; i < kCount; ++i)
                operands[which].push_back(anyOperand(
                    random, infoOf(op).takes[std::min(which, infoOf(op).operands - 1)], i < kCount / 4));
            blocks[which] = {operands[which].data(), 1};
        }
        for (const Steps& steps : tables) {
            std::vector<Value> results(kCount);
            REQUIRE(steps[op](blocks.data(), results.data(), kCount));
            size_t wrong = 0;
            for (size_t i = 0; i < kCount; ++i) {
                const Value wanted = functionOf(op)(operands[0][i], operands[1][i], operands[2][i]);
                const bool areNan = wanted.isNumber() && std::isnan(wanted.number()) &&
                                    results[i].isNumber() && std::isnan(results[i].number());
                wrong += results[i].bits() != wanted.bits() && !areNan;
            }
            CAPTURE(infoOf(op).name, &steps - tables.data());
            CHECK(wrong == 0);
        }
    }
}

TEST_CASE("a long formula makes one array") {
    constexpr size_t kOneArray = 20000 * sizeof(double);
    CHECK(bytesAfter("max(exp(xs * 2 + 1) / (xs - 3), -xs, 0) * (xs > 5)") <
          bytesAfter("xs * 2") + kOneArray);
    CHECK(bytesAfter("sqrt(rows * rows + 1) - rows[0] / 2") < bytesAfter("rows * 2") + kOneArray);
    CHECK(bytesAfter("reverse(xs * 2)") >= bytesAfter("xs * 2") + kOneArray);
}

TEST_CASE("workers run each task once, for several threads at a time and after a fork") {
    const auto isExact = [] {
        bool exact = true;
        for (size_t count = 0; count < 300; ++count) {
            std::vector<std::atomic<int>> runs(count);
            base::forEachTask(count, [&](size_t task) { ++runs[task]; });
            exact =
                exact && std::ranges::all_of(runs, [](const std::atomic<int>& times) { return times == 1; });
        }
        return exact;
    };
    bool elsewhere = false;
    std::thread other([&] { elsewhere = isExact(); });
    CHECK(isExact());
    other.join();
    CHECK(elsewhere);
    const pid_t child = fork();
    if (child == 0)
        _exit(isExact() ? 0 : 1);
    int status = 1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
}
