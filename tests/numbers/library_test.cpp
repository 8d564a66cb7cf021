#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/skip.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <csignal>

using namespace test;

namespace {

constexpr const char* kPython = "/usr/bin/python3";

std::string outputOf(const std::string& script, const std::string& setting = "PYRE_TARGETS=cpu") {
    const Outcome outcome = run({{program("ashvm"), sourceDir() / script}, {"PYRE_PROFILE=off", setting}});
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
}

} // namespace

TEST_CASE("the library agrees with NumPy") {
    if (run({{kPython, "-c", "import numpy"}}).status != 0)
        skip("NumPy is not installed");
    const std::string calls = outputOf("tests/numbers/calls.ash");
    const Outcome check = run({{kPython, sourceDir() / "tests/numbers/check_with_numpy.py"}, {}, calls});
    CHECK(check.out + check.err == std::to_string(std::ranges::count(calls, '\n')) + " agree\n");
    CHECK(std::ranges::count(calls, '\n') > 200);
}

TEST_CASE("the library gives the same bits whatever Pyre may use") {
    const std::string expected = outputOf("tests/numbers/calls.ash");
    for (const char* setting :
         {"PYRE_ISA=portable", "PYRE_ISA=avx2", "PYRE_THREADS=3", "PYRE_TARGETS=vulkan"}) {
        CAPTURE(setting);
        CHECK((outputOf("tests/numbers/calls.ash", setting) == expected));
    }
}

TEST_CASE("large formulas and factorisations have frozen bits on any number of threads") {
    const char* setting = GENERATE("PYRE_THREADS=1", "PYRE_THREADS=5", "PYRE_ISA=avx2", "PYRE_ISA=portable");
    CAPTURE(setting);
    CHECK(outputOf("tests/numbers/large.ash", setting) == readFile(sourceDir() / "tests/numbers/large.out"));
}

TEST_CASE("Ctrl-C stops a long factorisation") {
    const std::string call =
        GENERATE("cholesky(a)", "solve(a, a)", "least_squares(a, a[0])", "t_quantile(a / 2 + 0.1, 3)");
    // It would take many seconds, and fail at the last row. So an interruption that is noticed only
    // afterwards shows as that error. input() flushes the output.
    const std::string prelude = "local a = identity(4000); a[3999][3999] = 0; say \"ready\"; input(); ";
    Process process({{program("ashvm"), "-e", prelude + call + ";"},
                     {"PYRE_PROFILE=off", "PYRE_ISA=portable", "PYRE_THREADS=1"}});
    REQUIRE(process.awaitText("ready"));
    REQUIRE(process.awaitWork(0.4));
    process.signal(SIGINT);
    const Outcome outcome = process.wait();
    CHECK(outcome.status == 128 + SIGINT);
    // The place is that of the call, so it had begun.
    CHECK_THAT(outcome.err, Catch::StartsWith("error: interrupted") &&
                                Catch::Contains("<code>:1:" + std::to_string(prelude.size() + 1) + "\n"));
}

TEST_CASE("power iteration finds the eigenvalue that is known") {
    const std::string out =
        outputOf("examples/power_iteration.ash", GENERATE("PYRE_TARGETS=cpu", "PYRE_ISA=avx2"));
    // 1 / (4 sin^2(pi / 2002)) / 500
    CHECK_THAT(out, Catch::Matchers::Contains("largest variance: 203.048021 "));
}
