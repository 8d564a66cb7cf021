#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/skip.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <csignal>
#include <unistd.h>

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

TEST_CASE("Ctrl-C stops a long factorisation") {
    const std::string call = GENERATE("cholesky(a)", "solve(a, a)");
    // It would take many seconds. input() flushes the output.
    Process process(
        {{program("ashvm"), "-e", "local a = identity(4000); say \"ready\"; input(); " + call + "; say 1;"},
         {"PYRE_PROFILE=off", "PYRE_ISA=portable", "PYRE_THREADS=1"}});
    REQUIRE(process.awaitText("ready"));
    usleep(100'000);
    process.signal(SIGINT);
    const Outcome outcome = process.wait();
    CHECK(outcome.status == 128 + SIGINT);
    CHECK(outcome.out == "ready\n");
}

TEST_CASE("power iteration finds the eigenvalue that is known") {
    const std::string out =
        outputOf("examples/power_iteration.ash", GENERATE("PYRE_TARGETS=cpu", "PYRE_ISA=avx2"));
    // 1 / (4 sin^2(pi / 2002)) / 500
    CHECK_THAT(out, Catch::Matchers::Contains("largest variance: 203.048021 "));
}
